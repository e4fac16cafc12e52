"""The real Claude Code and Codex take what `setup` writes. Only the model is scripted."""

import json

import pytest

from memory_mcp.notes import conversations
from memory_mcp.tools.instructions import SUMMARY
from tests.agents.clients import converse, run_client, trust_folder_in_claude, trust_hooks_in_codex
from tests.agents.test_hooks import PROMPT, REFUNDS
from tests.agents.test_inbox import said_in
from tests.agents.test_setup import setup
from tests.services.support import TOKEN, http_server

pytestmark = pytest.mark.usefixtures("user_home")


def last_result(requests):
    request = json.loads(requests[-1])
    turns = request.get("messages") or request["input"]
    return json.dumps([turn for turn in turns if "tool_result" in str(turn) or "output" in turn][-1])


def test_claude_and_codex_share_one_memory(desk, shop):
    setup("claude")
    setup("codex")
    trust_folder_in_claude(shop.root)
    trust_hooks_in_codex(shop.root)
    assert "Nothing to change" in setup("codex")
    assert "Connected" in run_client("claude", "mcp", "list", cwd=shop.root)
    save = ("ingest_note", {"repo": shop.path, "text": REFUNDS, "source": "claude"})
    search = ("search_memory", {"repo": shop.path, "query": "refunds"})

    allowed = "--allowedTools=mcp__memory-mcp__ingest_note"
    claude = converse("claude", "Remember it.", shop.root, [save, search], "I did.", [allowed])
    codex = converse("codex", PROMPT, shop.root, [search], "They wait for the bank.")

    for requests in (claude, codex):
        assert SUMMARY in requests[0], "The server is there on the first turn."
        assert f"pass {shop.path} as `repo`. The branch is feature/x." in requests[0]
        assert REFUNDS in last_result(requests), "A tool that reads needs no approval."
    assert "memory-checkpoint" in codex[0]
    assert codex[0].count(REFUNDS) == 2, "It is in the briefing, and the prompt hook recalls it."
    said = [(item["source"], item["branch"], said_in(item)) for item in desk.read_inbox()["items"]]
    assert said == [
        ("claude", "feature/x", ["user: Remember it.", "assistant: I did."]),
        ("codex", "feature/x", [f"user: {PROMPT}", "assistant: They wait for the bank."]),
    ]
    assert len(conversations.queue(desk.agent.home.settings.home)) == 2, "Both ran the stop hook."


def test_claude_and_codex_connect_over_http(desk, shop):
    desk.save(REFUNDS)
    search = ("search_memory", {"repo": "shop", "branch": "feature/x"})

    with http_server() as url:
        for client in ("claude", "codex"):
            setup(client, "--http", url)
            assert REFUNDS in last_result(
                converse(client, "Hello", shop.root, [search], MEMORY_MCP_TOKEN=TOKEN)
            )
