"""`setup` changes its own entries in other programs' files, and nothing else."""

import codecs
import json
import os
import plistlib
import shlex
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from memory_mcp.cli.setup import entries, json_text
from memory_mcp.cli.setup.clients import ClaudeDesktop
from memory_mcp.workflows import workflows
from tests.support import command

pytestmark = pytest.mark.usefixtures("user_home")
needs_shell = pytest.mark.skipif(sys.platform == "win32", reason="needs a shell script")

SERVERS = """{
    "numStartups": 1.50,
    "name": "Zo\\u00eb", "tips": [1, 2],
    "mcpServers": {
        "other": {"command": "x", "env": {"KEY": "their-secret"}}
    }
}
"""
HOOKS = """{
\t"permissions": {"allow": ["Bash(ls)"]},
\t"hooks": {
\t\t"Stop": [{"hooks": [{"type": "command", "command": "say done"}]}]
\t}
}"""
CONFIG = """# My settings
model = "big"  # the best

[mcp_servers.other] # keep
command = "x"
env = { KEY = "their-secret" }

# About the project
[projects."/work/café"]
trust_level = "trusted"
"""
FILES = {
    "claude": {".claude.json": SERVERS, ".claude/settings.json": HOOKS, ".claude/CLAUDE.md": "Be brief.\n"},
    "codex": {".codex/config.toml": CONFIG, ".codex/hooks.json": HOOKS, ".codex/AGENTS.md": "Be brief."},
}
SAVED_AS = {
    "plain": str.encode,
    "by Windows": lambda text: codecs.BOM_UTF8 + text.replace("\n", "\r\n").encode(),
    "with no last newline": lambda text: text.rstrip().encode(),
}


def setup(*arguments):
    result = command("setup", *arguments, "--yes")
    assert result.exit_code == 0, result.output
    return result.output


def write(folder, files, encode=str.encode):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(encode(text))


def contents(folder, backups=False):
    paths = (path for path in folder.rglob("*") if path.is_file() and (path.suffix == ".bak") == backups)
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}


def parsed(path):
    text = path.read_text(encoding="utf-8-sig")
    return tomllib.loads(text) if path.suffix == ".toml" else json.loads(text)


def server(home, client):
    file, table = (
        (".claude.json", "mcpServers") if client == "claude" else (".codex/config.toml", "mcp_servers")
    )
    return parsed(home / file)[table]["memory-mcp"]


def hooks(home, client):
    path = home / (".claude/settings.json" if client == "claude" else ".codex/hooks.json")
    return entries.hook_commands(parsed(path)) if path.exists() else []


@pytest.fixture
def stand_in(tmp_path, monkeypatch):
    """Return a function that puts a shell script on the PATH."""
    (tmp_path / "bin").mkdir()
    monkeypatch.setenv("PATH", f"{tmp_path / 'bin'}{os.pathsep}{os.environ['PATH']}")

    def make(name, script):
        path = tmp_path / "bin" / name
        path.write_text(f"#!/bin/sh\n{script}\n")
        path.chmod(0o755)
        return path

    return make


@pytest.mark.parametrize("saved", SAVED_AS)
@pytest.mark.parametrize("client", FILES)
def test_installing_twice_and_removing_leaves_every_byte(user_home, client, saved):
    """U1"""
    write(user_home, FILES[client], SAVED_AS[saved])
    before = contents(user_home)

    shown = setup(client)
    installed = contents(user_home)
    assert "Nothing to change" in setup(client)

    assert contents(user_home) == installed
    assert "memory-mcp" in shown
    assert "their-secret" not in shown
    assert sorted(contents(user_home, backups=True).values()) == sorted(before.values())
    assert os.path.isabs(server(user_home, client)["command"])
    assert server(user_home, client)["env"]["MEMORY_MCP_HOME"] == os.environ["MEMORY_MCP_HOME"]
    assert [shlex.split(line)[-1] for line in hooks(user_home, client)] == [os.environ["MEMORY_MCP_HOME"]] * 3
    setup(client, "--remove")
    if (client, saved) == ("codex", "with no last newline"):
        before[".codex/config.toml"] += b"\n"
    assert contents(user_home) == before


@pytest.mark.parametrize("client", ["claude", "codex", "desktop"])
def test_a_new_user_is_left_with_nothing_after_removal(user_home, client):
    setup(client)
    assert contents(user_home)

    setup(client, "--remove")
    assert contents(user_home) == {}


@pytest.mark.parametrize(
    ("client", "name", "text"),
    [
        ("claude", ".claude.json", '{"mcpServers": {'),
        ("claude", ".claude.json", '{"mcpServers": []}'),
        ("claude", ".claude/settings.json", '{\n// mine\n"model": "big"}'),
        ("claude", ".claude/settings.json", '{"hooks": {"Stop": {}}}'),
        ("codex", ".codex/config.toml", "model = big"),
        ("codex", ".codex/config.toml", "mcp_servers = 3"),
        ("codex", ".codex/hooks.json", "[]"),
    ],
)
def test_a_file_that_does_not_parse_stops_everything(user_home, client, name, text):
    """U2"""
    write(user_home, {name: text})

    result = command("setup", client, "--yes")

    assert result.exit_code == 1
    assert f"{user_home / name} can't be read" in result.output
    assert f"By hand, merge this into {user_home / name}" in result.output
    assert contents(user_home) == {name: text.encode()}


@pytest.mark.parametrize(
    "text",
    [
        'mcp_servers = { other = { command = "x" } }\n',
        'mcp_servers.other.command = "x"\n',
        '[mcp_servers]\nother = { command = "x" }\n',
        '[mcp_servers.other]\ncommand = "x"\n[tui]\na = 1\n[mcp_servers."memory-mcp"]\ncommand = "old"\n',
        '[mcp_servers.memory-mcp]\nurl = "http://a/"\n[mcp_servers.memory-mcp.http_headers]\nA = "b"\n'
        '# Theirs\n[mcp_servers.other]\ncommand = "x"\n',
    ],
)
def test_any_way_of_writing_the_table_is_understood(user_home, text):
    write(user_home, {".codex/config.toml": text})
    config = user_home / ".codex/config.toml"

    setup("codex")
    assert server(user_home, "codex")["args"][-3:] == ["serve", "--transport", "stdio"]
    assert "url" not in server(user_home, "codex")
    assert parsed(config)["mcp_optional_startup_grace_ms"] == 10_000

    setup("codex", "--remove")
    assert parsed(config)["mcp_servers"] == {"other": {"command": "x"}}
    assert config.read_text().count("# Theirs") == text.count("# Theirs")


_json = st.recursive(
    st.none() | st.integers(2, 9) | st.text('a",:}\\é', max_size=3),
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.text('k",', max_size=2), inner, max_size=3)
    ),
)
_objects = st.dictionaries(st.sampled_from("abc"), _json, min_size=1)


@settings(derandomize=True, max_examples=100, deadline=None, database=None)
@given(_objects, _objects, st.sampled_from([None, 0, 4]), st.sampled_from([(",", ":"), (" , ", " : ")]))
def test_edited_json_says_what_was_meant(old, new, indent, separators):
    def replace(document):
        document.clear()
        document.update(new)

    assert (
        json.loads(json_text.changing(replace)(json.dumps(old, indent=indent, separators=separators))) == new
    )


@pytest.mark.parametrize(("options", "answers"), [(["--dry-run"], ""), ([], "y\nn\n"), ([], "")])
def test_nothing_changes_without_a_yes(user_home, options, answers):
    result = command("setup", "claude", *options, stdin=answers)

    assert f"Create {user_home / '.claude.json'}" in result.output
    assert contents(user_home) == {}


def test_the_rules_can_be_declined(user_home):
    command("setup", "claude", stdin="n\ny\n")
    setup("claude", "--no-rules")

    assert set(contents(user_home)) == {".claude.json", ".claude/settings.json"}


def test_the_example_files_are_the_rules():
    for name in ("CLAUDE.md.example", "AGENTS.md.example"):
        assert (Path(__file__).parents[2] / name).read_text(encoding="utf-8") == entries.RULES


def test_only_tools_that_read_are_allowed_beforehand(user_home, agent):
    setup("claude")

    reading = [f"mcp__memory-mcp__{tool.name}" for tool in agent.tools() if tool.annotations.read_only_hint]
    assert parsed(user_home / ".claude/settings.json")["permissions"]["allow"] == reading
    assert "mcp__memory-mcp__search_code" in reading
    assert "mcp__memory-mcp__ingest_note" not in reading


def test_each_workflow_is_a_prompt_and_a_skill_but_never_replaces_the_users_own(user_home, agent):
    write(user_home, {".agents/skills/memory-curate/SKILL.md": "Mine"})

    setup("codex")

    prompts = agent.portal.call(agent.client.list_prompts).prompts
    assert {prompt.name for prompt in prompts} == set(workflows())
    for name in workflows().keys() - {"curate"}:
        _, head, steps = (user_home / f".agents/skills/memory-{name}/SKILL.md").read_text().split("---\n", 2)
        assert yaml.safe_load(head) == {
            "name": f"memory-{name}",
            "description": workflows()[name].description,
        }
        (message,) = agent.portal.call(agent.client.get_prompt, name).messages
        assert workflows()[name].steps in steps
        assert workflows()[name].steps in message.content.text
    setup("codex", "--remove")
    assert contents(user_home) == {".agents/skills/memory-curate/SKILL.md": b"Mine"}


@pytest.mark.parametrize("client", FILES)
def test_another_shell_keeps_the_registered_home_and_the_users_variables(user_home, client, monkeypatch):
    setup(client)
    path = user_home / next(iter(FILES[client]))
    path.write_text(path.read_text().replace("HF_HOME", "MINE"))
    registered = os.environ["MEMORY_MCP_HOME"]
    monkeypatch.delenv("MEMORY_MCP_HOME")

    setup(client)

    assert server(user_home, client)["env"].keys() == {"MEMORY_MCP_HOME", "MINE", "HF_HOME"}
    assert server(user_home, client)["env"]["MEMORY_MCP_HOME"] == registered
    assert all(line.endswith(registered) for line in hooks(user_home, client))


@pytest.mark.parametrize("client", FILES)
def test_a_url_replaces_the_process_and_its_hooks(user_home, client):
    setup(client)

    shown = setup(client, "--http", "http://127.0.0.1:8765/mcp")

    assert server(user_home, client)["url"] == "http://127.0.0.1:8765/mcp"
    assert "MEMORY_MCP_TOKEN" in str(server(user_home, client))
    assert not {"command", "args", "env"} & server(user_home, client).keys()
    assert hooks(user_home, client) == []
    assert "Hooks are left out" in shown


@pytest.mark.parametrize(
    "arguments",
    [
        ["claude", "--http", "127.0.0.1:8765"],
        ["claude", "--http", "http://me:secret@127.0.0.1/mcp"],
        ["claude", "--http", "http://127.0.0.1/mcp", "--docker"],
        ["desktop", "--http", "http://127.0.0.1/mcp"],
        ["schedule", "--http", "http://127.0.0.1/mcp"],
    ],
)
def test_what_cannot_work_is_refused(user_home, arguments):
    assert command("setup", *arguments, "--yes").exit_code
    assert contents(user_home) == {}


@needs_shell
def test_hooks_run_in_the_container_and_are_silent_while_it_is_down(user_home, stand_in):
    docker = stand_in("docker", 'echo "$@" >> "$0.calls"; echo "No such container" >&2; exit 1')

    assert "The stop hook is left out" in setup("claude", "--docker")

    assert server(user_home, "claude")["command"] == str(docker)
    for line in hooks(user_home, "claude"):
        result = subprocess.run(line, shell=True, capture_output=True)
        assert (result.returncode, result.stdout, result.stderr) == (0, b"", b"")
    assert Path(f"{docker}.calls").read_text().splitlines() == [
        f"exec -i memory-mcp memory-mcp hook {name}" for name in ("session-start", "prompt")
    ]


@needs_shell
def test_a_linked_file_stays_a_link_and_keeps_its_mode(user_home, tmp_path):
    write(tmp_path, {"dotfiles/desktop.json": SERVERS})
    link, target = ClaudeDesktop().servers_file, tmp_path / "dotfiles/desktop.json"
    target.chmod(0o640)
    link.parent.mkdir(parents=True)
    link.symlink_to(target)

    setup("desktop")

    assert link.is_symlink()
    assert target.stat().st_mode & 0o777 == 0o640
    assert parsed(target)["mcpServers"].keys() == {"other", "memory-mcp"}


@pytest.fixture
def odd_home(tmp_path, monkeypatch):
    home = tmp_path / "it's 100% $HOME"
    monkeypatch.setenv("MEMORY_MCP_HOME", str(home))
    return home


@needs_shell
def test_cron_gets_one_line_beside_the_users_own(stand_in, odd_home):
    crontab = stand_in("crontab", 'if [ "$1" = -l ]; then cat "$0.table"; else cat > "$0.table"; fi')
    table = Path(f"{crontab}.table")
    table.write_text("0 * * * * mine\n")

    setup("schedule", "--with", "cron")
    setup("schedule", "--with", "cron")

    mine, ours = table.read_text().splitlines()
    assert mine == "0 * * * * mine"
    subprocess.run(ours.split(" ", 5)[5].replace(r"\%", "%"), shell=True, check=True)
    assert (odd_home / "prune.log").exists()
    setup("schedule", "--with", "cron", "--remove")
    assert table.read_text() == "0 * * * * mine\n"


@needs_shell
def test_a_crontab_that_cannot_be_read_is_not_replaced(stand_in):
    crontab = stand_in("crontab", '[ "$1" = -l ] || touch "$0.written"; echo "Permission denied" >&2; exit 1')

    assert "Permission denied" in command("setup", "schedule", "--with", "cron", "--yes").output
    assert not Path(f"{crontab}.written").exists()


@needs_shell
def test_the_systemd_timer_is_enabled_and_removed(user_home, stand_in, odd_home):
    calls = Path(f"{stand_in('systemctl', 'echo $* >> $0.calls')}.calls")

    setup("schedule", "--with", "systemd")

    units = sorted((user_home / ".config/systemd/user").iterdir())
    assert "it's 100%% $$HOME" in units[0].read_text()
    assert calls.read_text().endswith("--user enable --now memory-mcp-prune.timer\n")
    if shutil.which("systemd-analyze"):
        subprocess.run(["systemd-analyze", "verify", *units], check=True)
    setup("schedule", "--with", "systemd", "--remove")
    assert "--user disable --now memory-mcp-prune.timer" in calls.read_text()
    assert contents(user_home) == {}


@needs_shell
def test_the_launchd_agent_runs_the_pruning(user_home, stand_in, odd_home):
    stand_in("launchctl", "")

    setup("schedule", "--with", "launchd")

    (agent,) = contents(user_home).values()
    subprocess.run(plistlib.loads(agent)["ProgramArguments"], check=True)
    assert (odd_home / "prune.log").exists()
