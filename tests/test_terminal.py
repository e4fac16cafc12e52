"""Notes, branch names, file names and code stay text in the terminal and in Mermaid."""

import json
import re
import sys

import pytest
from click.testing import CliRunner

from memory_mcp.cli.app import app

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="Windows allows no such names.")

# Clears the screen, sets the title, and reverses what follows.
ESCAPES = "\x1b[2J\x1b]0;title\x07\x9b2J\u202e"
BRANCH = "fix\x9b2J\u202e<b>"
FILE = f"[red]{ESCAPES}.py"
NOTE = f'[bold]hot[/bold] `banner()` [/oops] {ESCAPES}\r"] --> n0 %%{{init}}%% <b>'
COLOURS = re.compile(r"\x1b\[[0-9;]*m")


def printed(*arguments):
    """Return all that a terminal would be sent, less the command's own colours."""
    result = CliRunner().invoke(app, arguments, color=True, catch_exceptions=False, env={"COLUMNS": "300"})
    return COLOURS.sub("", result.output)


@pytest.fixture
def note(make_repo, monkeypatch):
    repo = make_repo()
    repo.git("checkout", "-b", BRANCH)
    repo.commit({FILE: f"def banner():\n    return '{ESCAPES}'\n\ndef show():\n    banner()\n"})
    monkeypatch.chdir(repo.root)
    return json.loads(printed("note", "add", NOTE, "--json"))["id"]


def test_no_command_passes_on_an_escape_sequence_or_reads_markup(note):
    commands = {
        ("note", "search"): "[bold]hot[/bold]",
        ("note", "show", note): "[bold]hot[/bold]",
        ("note", "search", "--json"): "[bold]hot[/bold]",
        ("search", "banner", "--text"): "[red]",
        ("read", "banner"): "[red]",
        ("read", ESCAPES): "not found",
        ("graph", "banner"): "[bold]hot[/bold]",
        ("impact", "banner"): "[red]",
        ("scopes", "--all"): "<b>",
        ("prune", BRANCH): "[bold]hot[/bold]",
        ("note", "forget", note): note,
        ("restore",): "[bold]hot[/bold]",
    }
    for arguments, literal in commands.items():
        output = printed(*arguments)
        assert literal in output and not re.search("[\x1b\x07\x9b\u202e\r]", output), arguments


def test_json_is_escaped_without_being_changed(note):
    reply = json.loads(printed("note", "search", "--json"))
    assert (reply["branch"], reply["notes"][0]["text"]) == (BRANCH, NOTE.replace("\r", "\n"))


def test_a_mermaid_label_cannot_end_itself_or_hold_markup(note):
    label = r'"(?:[\w ./:,()-]|#\d+;)*"'
    node, edge = rf"  n\d+[\[(>]{label}[\])]", rf"  n\d+ -\.?->\|{label}\| n\d+"
    heading, *lines = printed("graph", "banner", "--format", "mermaid").splitlines()

    assert heading == "flowchart LR" and len(lines) == 7
    assert all(re.fullmatch(f"{node}|{edge}", line) for line in lines)
