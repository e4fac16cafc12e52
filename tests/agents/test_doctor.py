import json
import os
import sys
from pathlib import Path

import pytest

from tests.agents.test_inbox import drop
from tests.agents.test_setup import setup
from tests.services.support import json_server
from tests.support import command

pytestmark = pytest.mark.usefixtures("user_home")


def findings(status):
    result = command("doctor", "--json")
    found = json.loads(result.stdout)["findings"]
    assert result.exit_code == any(finding["status"] == "problem" for finding in found)
    return [
        f"{f['subject']}: {f['detail']} {f.get('fix', '')}".strip() for f in found if f["status"] == status
    ]


def test_a_new_machine_has_no_problem_and_gets_no_home():
    assert findings("problem") == findings("notice") == []
    assert "model: all-MiniLM" in command("doctor").output
    assert not Path(os.environ["MEMORY_MCP_HOME"], "notes.db").exists()


def test_pending_work_is_named_with_its_command(desk, monkeypatch):
    desk.save("Kept")
    drop("plan.md", b"A plan")
    monkeypatch.setenv("STALE_BRANCH_DAYS", "0")
    setup("claude")

    assert "Claude Code: Registered, with 3 hooks." in findings("ok")
    assert findings("problem") == []
    assert findings("notice") == [
        "shop: Stale branches: 1. memory-mcp prune --stale",
        "shop: Unread in the inbox: 1. Ask your agent to run the harvest workflow.",
    ]


@pytest.mark.parametrize(
    ("client", "name", "old", "new", "detail"),
    [
        ("claude", ".claude.json", '"command": "', '"command": "/moved', "is not there"),
        ("claude", ".claude/settings.json", "--home ", "--home /other", "different stores"),
        ("codex", ".codex/config.toml", "mcp_optional", "# ", "first turn"),
    ],
)
def test_a_broken_registration_is_found_and_its_fix_works(user_home, client, name, old, new, detail):
    setup(client)
    (user_home / name).write_text((user_home / name).read_text().replace(old, new))

    (problem,) = findings("problem")

    assert detail in problem
    assert problem.endswith(f"memory-mcp setup {client}")
    setup(client)
    assert findings("problem") == []


def test_a_wrong_setting_is_named(monkeypatch):
    monkeypatch.setenv("STALE_BRANCH_DAYS", "soon")

    assert findings("problem")[0].startswith("settings: STALE_BRANCH_DAYS is 'soon'")


@pytest.mark.skipif(sys.platform == "win32", reason="has no modes")
def test_one_problem_hides_no_other(user_home):
    home = Path(os.environ["MEMORY_MCP_HOME"])
    home.mkdir()
    home.chmod(0o755)
    (home / "notes.db").write_bytes(b"damage" * 1000)
    (user_home / ".claude.json").write_text("{")

    problems = findings("problem")

    assert [problem.partition(":")[0] for problem in problems] == ["home", "notes", "Claude Code"]
    assert problems[0].endswith(f"chmod 700 {home}")
    assert (home / "notes.db").read_bytes() == b"damage" * 1000


def test_a_service_that_is_down_is_a_problem(monkeypatch):
    with json_server(lambda *_: (503, {"error": "busy"})) as url:
        monkeypatch.setenv("MEMORY_MCP_OLLAMA_URL", url)
        (problem,) = findings("problem")

    assert problem.startswith("embeddings: ")
    assert url in problem
