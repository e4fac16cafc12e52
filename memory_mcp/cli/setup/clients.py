"""What each client needs. A plan for no launch removes it all."""

import os
import sys
from abc import ABC, abstractmethod
from contextlib import suppress
from functools import partial
from pathlib import Path

from memory_mcp.cli.setup import codex_config, entries, json_text
from memory_mcp.cli.setup.edits import Edit, Plan
from memory_mcp.cli.setup.json_text import Json, changing, member, put
from memory_mcp.cli.setup.launch import HOME_VARIABLE, NAME, Launch
from memory_mcp.clients import claude_folder, claude_state_file, codex_folder
from memory_mcp.errors import RefusalError
from memory_mcp.text import decode


class Client(ABC):
    title: str
    servers_file: Path
    hooks_file: Path | None = None

    @abstractmethod
    def plan(self, launch: Launch | None) -> Plan: ...

    def server(self) -> Json:
        """Return our entry as it is now, or an empty one."""
        return dict(member(member(json_text.parse(_read(self.servers_file)), "mcpServers", dict), NAME, dict))

    def hooks(self) -> list[str]:
        return entries.hook_commands(json_text.parse(_read(self.hooks_file))) if self.hooks_file else []

    def obstacles(self) -> list[str]:
        """Return what else in the client's settings keeps it from using the server well."""
        return []

    def registered_home(self) -> Path | None:
        with suppress(ValueError, OSError):
            if home := member(self.server(), "env", dict).get(HOME_VARIABLE):
                return Path(os.path.expandvars(str(home))).expanduser().resolve()
        return None


class ClaudeCode(Client):
    title = "Claude Code"
    hooks_file: Path

    def __init__(self) -> None:
        self.servers_file, self.hooks_file = claude_state_file(), claude_folder() / "settings.json"

    def plan(self, launch: Launch | None) -> Plan:
        def set_settings(settings: Json) -> None:
            entries.set_hooks(settings, launch)
            _allow_reading(settings, bool(launch))

        return Plan(
            [
                Edit(
                    self.servers_file, changing(partial(entries.set_json_server, launch=launch, typed=True))
                ),
                Edit(self.hooks_file, changing(set_settings)),
            ],
            entries.rules(claude_folder() / "CLAUDE.md", bool(launch)),
            advice=[*_about_hooks(launch), "Start Claude Code again. `claude mcp list` shows its servers."],
        )


class Codex(Client):
    title = "Codex"
    hooks_file: Path

    def __init__(self) -> None:
        self.servers_file, self.hooks_file = codex_folder() / "config.toml", codex_folder() / "hooks.json"

    def plan(self, launch: Launch | None) -> Plan:
        config = partial(codex_config.register, launch=launch) if launch else codex_config.unregister
        trust = ", and trust the hooks in /hooks: until then it skips them" if launch and launch.hooks else ""
        return Plan(
            [
                Edit(self.servers_file, config),
                Edit(self.hooks_file, changing(partial(entries.set_hooks, launch=launch))),
                # Codex never asks for a server's prompts.
                *entries.skills(Path.home() / ".agents" / "skills", bool(launch)),
            ],
            entries.rules(codex_folder() / "AGENTS.md", bool(launch)),
            advice=[*_about_hooks(launch), f"Start Codex again{trust}."],
        )

    def server(self) -> Json:
        return codex_config.server(_read(self.servers_file))

    def obstacles(self) -> list[str]:
        waits = codex_config.waits_for_server(_read(self.servers_file))
        return [] if waits else ["Its first turn does not wait for the server, and so lacks the tools."]


class ClaudeDesktop(Client):
    title = "Claude Desktop"

    def __init__(self) -> None:
        folder = {
            "darwin": "~/Library/Application Support",
            "win32": os.environ.get("APPDATA") or "~/AppData/Roaming",
        }.get(sys.platform, os.environ.get("XDG_CONFIG_HOME") or "~/.config")
        self.servers_file = Path(folder).expanduser() / "Claude" / "claude_desktop_config.json"

    def plan(self, launch: Launch | None) -> Plan:
        if launch and launch.url:
            raise RefusalError(
                "Claude Desktop's file takes only servers that it starts itself. Leave out --http, or add "
                "the URL in its settings as a connector, which needs a public address and OAuth."
            )
        advice = ["Quit Claude Desktop and open it again."]
        if launch:
            advice.append("It has no hooks and no working folder, so tell it which repository you mean.")
        return Plan(
            [Edit(self.servers_file, changing(partial(entries.set_json_server, launch=launch, typed=False)))],
            advice=advice,
        )


CLIENTS: dict[str, type[Client]] = {"claude": ClaudeCode, "codex": Codex, "desktop": ClaudeDesktop}


def _allow_reading(settings: Json, wanted: bool) -> None:
    """Claude Code asks before each tool, even one that says that it only reads."""
    from memory_mcp.tools.server import TOOLS

    reading = [f"mcp__{NAME}__{name}" for name, tool in TOOLS.items() if tool.effect == "reads"]
    permissions = member(settings, "permissions", dict)
    allowed = member(permissions, "allow", list)
    if wanted:
        allowed += [rule for rule in reading if rule not in allowed]
    else:
        allowed = [rule for rule in allowed if rule not in reading]
    put(permissions, "allow", allowed)
    put(settings, "permissions", permissions)


def _about_hooks(launch: Launch | None) -> list[str]:
    return [launch.without_hooks] if launch and launch.without_hooks else []


def _read(path: Path) -> str:
    return decode(path.read_bytes()) if path.exists() else ""
