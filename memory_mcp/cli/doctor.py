"""What `doctor` looks at. It repairs nothing: each finding says how to."""

import os
import shutil
import sqlite3
from collections.abc import Iterator
from typing import Literal, NamedTuple

from memory_mcp.actions.failures import explained
from memory_mcp.actions.home import Home
from memory_mcp.actions.inbox import unread
from memory_mcp.actions.upkeep import list_stale_scopes
from memory_mcp.backends.embedder import EmbedderUnavailableError
from memory_mcp.cli.setup.clients import CLIENTS, Client
from memory_mcp.cli.setup.launch import TOKEN_VARIABLE, split_shell_line
from memory_mcp.database import backups
from memory_mcp.errors import RefusalError
from memory_mcp.notes.visibility import WAITING, kept
from memory_mcp.scopes.git import git_lines
from memory_mcp.settings import load_settings

LEAST_FREE_BYTES = 200 << 20
MODEL_SECONDS = 30


class Finding(NamedTuple):
    subject: str
    # A notice needs no repair.
    status: Literal["ok", "notice", "problem"]
    detail: str
    fix: str | None = None


def examine() -> Iterator[Finding]:
    """Yield findings as they come. A check that can't be made is a problem, and the others go on."""
    try:
        settings = load_settings()
    except (RefusalError, OSError) as error:
        yield Finding("settings", "problem", str(error), "Correct it in the environment or the home's .env.")
        return
    refusals = set()
    with Home(settings, time_limit=None) as home:
        for subject, check in _CHECKS.items():
            try:
                with explained():
                    yield from check(home)
            except RefusalError as error:
                # A refusal names its own remedy. One cause can stop several checks.
                if str(error) not in refusals:
                    refusals.add(str(error))
                    yield Finding(subject, "problem", str(error))


def _git(_home: Home) -> Iterator[Finding]:
    yield Finding("git", "ok", git_lines(os.sep, "--version")[0])


def _home(home: Home) -> Iterator[Finding]:
    folder = home.settings.home
    if not folder.exists():
        yield Finding("home", "ok", f"{folder} will be made on first use.")
        return
    free = shutil.disk_usage(folder).free
    if not folder.is_dir() or not os.access(folder, os.W_OK):
        fix = "Make it a folder that you own, or set MEMORY_MCP_HOME to another."
        yield Finding("home", "problem", f"{folder} can't be written to.", fix)
    elif os.name == "posix" and folder.stat().st_mode & 0o077:
        yield Finding("home", "problem", f"Other users can enter {folder}.", f"chmod 700 {folder}")
    elif free < LEAST_FREE_BYTES:
        fix = f"Make room. {folder / 'index'} can be deleted at any time."
        yield Finding("home", "problem", f"The disk of {folder} has {free >> 20} MB free.", fix)
    else:
        yield Finding("home", "ok", f"{folder}, with {free / (1 << 30):,.1f} GB free.")


def _notes(home: Home) -> Iterator[Finding]:
    if not home.database.path.exists():
        yield Finding("notes", "ok", "There are none yet.")
        return
    with home.database.read() as db:
        if (verdict := db.execute("PRAGMA integrity_check(1)").fetchone()[0]) != "ok":
            raise home.database.damaged(" ".join(verdict.split()))
        if orphan := db.execute("PRAGMA foreign_key_check").fetchone():
            raise home.database.damaged(f"a row of {orphan[0]} refers to nothing")
        count = _count(db, "1")
    yield Finding("notes", "ok", f"The database is sound. Notes in use: {count:,}.")
    copies = backups.existing(home.settings.home)
    # Opening the notes has just made today's, if it could be made.
    if any(backups.today() in copy.name for copy in copies):
        yield Finding("backups", "ok", f"{len(copies)} kept, the latest {copies[-1]}.")
    elif count:
        fix = f"Check that {backups.folder(home.settings.home)} is a writable folder, on a disk with room."
        yield Finding("backups", "problem", "Today's backup could not be made.", fix)


def _services(home: Home) -> Iterator[Finding]:
    for health in home.services.health():
        if health.state == "behind":
            yield Finding(health.port, "notice", health.detail, "memory-mcp sync")
        else:
            yield Finding(health.port, "problem" if health.state == "down" else "ok", health.detail)


def _model(home: Home) -> Iterator[Finding]:
    if home.settings.ollama:
        return
    try:
        home.embeddings.embed_query("doctor", MODEL_SECONDS)
    except EmbedderUnavailableError as error:
        fix = "Run this again once huggingface.co can be reached. Search works meanwhile."
        yield Finding("model", "problem", str(error), fix)
    else:
        yield Finding("model", "ok", f"{home.embeddings.embedder.model} answers.")


def _clients(home: Home) -> Iterator[Finding]:
    for name, kind in CLIENTS.items():
        client, setup = kind(), f"memory-mcp setup {name}"
        try:
            yield _client(home, client, setup)
        except (ValueError, OSError) as error:
            detail = f"Its configuration can't be read: {error}."
            yield Finding(client.title, "problem", detail, f"`{setup}` names the file. Repair it.")


def _client(home: Home, client: Client, setup: str) -> Finding:
    title, server = client.title, client.server()
    if not server:
        if client.servers_file.exists():
            return Finding(title, "notice", f"{client.servers_file} does not name memory-mcp.", setup)
        return Finding(title, "ok", "Not in use on this machine.")
    if server.get("enabled") is False:
        return Finding(title, "notice", "The server is disabled.", f"Enable it in {client.servers_file}.")
    if url := server.get("url"):
        setup += f" --http {url}"
    elif "exec" in server.get("args", ()):
        setup += " --docker"
    hooks = [split_shell_line(line) for line in client.hooks()]
    programs = {
        str(program) for program in (server.get("command"), *(words[0] for words in hooks)) if program
    }
    hook_homes = {words[words.index("--home") + 1] for words in hooks if "--home" in words[:-1]}
    its_home = client.registered_home()
    faults = [f"{program} is not there." for program in sorted(programs) if not shutil.which(program)]
    if (url and hooks) or hook_homes - {str(its_home)}:
        faults.append("Its hooks and its server use different stores.")
    if faults := faults + client.obstacles():
        return Finding(title, "problem", " ".join(faults), setup)
    if its_home and its_home != home.settings.home:
        fix = f"To share this one's notes: MEMORY_MCP_HOME={home.settings.home} {setup}"
        return Finding(title, "notice", f"It uses another home, {its_home}.", fix)
    if url and TOKEN_VARIABLE in str(server) and not os.environ.get(TOKEN_VARIABLE):
        fix = "Where the client starts, set it to what `memory-mcp token` prints on the server."
        return Finding(title, "notice", f"It needs {TOKEN_VARIABLE}, which is not set here.", fix)
    if client.hooks_file and not hooks and not url:
        return Finding(title, "notice", "It has the server, and none of the hooks.", setup)
    return Finding(title, "ok", f"Registered, with {len(hooks)} hooks." if hooks else "Registered.")


def _pending(home: Home) -> Iterator[Finding]:
    if not home.database.path.exists():
        return
    for repository in home.repositories.known():
        with home.database.read() as db:
            waiting = _count(db, f"repository = ? AND (scope = '{WAITING}' OR suspect)", repository.id)
        stale = list_stale_scopes(home, repository.id)
        work = {
            "Notes that wait for a decision": (waiting, f"memory-mcp review --repo {repository.name}"),
            "Stale branches": (stale.get("truncated", len(stale["scopes"])), "memory-mcp prune --stale"),
            "Unread in the inbox": (unread(home, repository), "Ask your agent to run the harvest workflow."),
        }
        for what, (count, fix) in work.items():
            if count:
                yield Finding(repository.name, "notice", f"{what}: {count:,}.", fix)


def _count(db: sqlite3.Connection, where: str, *parameters: str) -> int:
    query = f"SELECT count(*) FROM notes AS n WHERE {kept('n')} AND {where}"
    return int(db.execute(query, parameters).fetchone()[0])


_CHECKS = {
    "git": _git,
    "home": _home,
    "notes": _notes,
    "model": _model,
    "services": _services,
    "clients": _clients,
    "pending work": _pending,
}
