"""read_inbox, on transcripts in the clients' shapes and on dropped documents."""

import codecs
import json
import os
import time
from datetime import UTC, datetime
from pathlib import Path

import pytest

from memory_mcp.notes.harvest.transcripts import claude_slug
from tests.agents.test_hooks import hook
from tests.services.support import http_agent, http_server
from tests.support import ToolError, command

SECRET = "ghp_" + "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7bC0eF3hJ6"


def stamp(seconds_ago=0):
    return datetime.fromtimestamp(time.time() - seconds_ago, UTC).isoformat().replace("+00:00", "Z")


def claude(folder, role, content, **fields):
    message = {"role": role, "content": content}
    line = {
        "type": role,
        "cwd": str(folder),
        "gitBranch": "feature/x",
        "timestamp": stamp(),
        "message": message,
    }
    return line | fields


def codex(item, text, seconds_ago=0):
    payload = {"type": "item_completed", "item": {"type": item, "content": [{"type": "Text", "text": text}]}}
    return {"timestamp": stamp(seconds_ago), "type": "event_msg", "payload": payload}


def codex_start(folder, **fields):
    payload = {"id": "c1", "cwd": str(folder), "timestamp": stamp(100), "git": {"branch": "feature/x"}}
    return {"timestamp": stamp(100), "type": "session_meta", "payload": payload | fields}


def claude_path(folder, name="s1.jsonl"):
    return Path(os.environ["CLAUDE_CONFIG_DIR"], "projects", claude_slug(str(folder)), name)


def codex_path(name="c1"):
    return Path(os.environ["CODEX_HOME"], "sessions/2026/01/02", f"rollout-2026-01-02-{name}.jsonl")


def append(path, *lines):
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("ab") as file:
        file.writelines(
            line if isinstance(line, bytes) else f"{json.dumps(line)}\n".encode() for line in lines
        )


def drop(name, data):
    append(Path(os.environ["MEMORY_MCP_HOME"], "inbox", name), data)


def said_in(item):
    return [f"{message['role']}: {message['text']}" for message in item["messages"]]


def said(page):
    return [line for item in page["items"] for line in said_in(item)]


def test_only_what_was_said_in_this_repository_is_given(desk, shop, make_repo):
    other, inner = make_repo(name="shop-two"), make_repo(name="shop/vendored")
    append(
        claude_path(shop.root),
        {"type": "summary", "summary": "Left out"},
        claude(shop.root, "user", f"<system-reminder>Left out</system-reminder>Use {SECRET} to deploy"),
        claude(
            shop.root,
            "assistant",
            [{"type": "thinking", "thinking": "Left out"}, {"type": "text", "text": "No."}],
        ),
        claude(shop.root, "assistant", [{"type": "tool_use", "input": {"text": "Left out"}}]),
        claude(shop.root, "user", [{"type": "tool_result", "content": "Left out"}]),
        *(
            claude(shop.root, "user", "Left out", **{flag: True})
            for flag in ("isMeta", "isSidechain", "isCompactSummary")
        ),
        claude(inner.root, "user", "Left out"),
        b"not JSON\n[]\n",
        claude(shop.root, "user", "Half a character \ud83d", gitBranch="fix"),
    )
    append(claude_path(other.root, "s2.jsonl"), claude(other.root, "user", "Left out"))
    append(codex_path("other"), codex_start(other.root), codex("UserMessage", "Left out"))
    append(
        codex_path("helper"),
        codex_start(shop.root, source={"subagent": "review"}),
        codex("UserMessage", "Left out"),
    )

    first, second = desk.read_inbox()["items"]

    assert (first["source"], first["session_id"], first["branch"]) == ("claude", "s1", "feature/x")
    assert [message["role"] for message in first["messages"]] == ["user", "assistant"]
    assert first["messages"][0]["text"].startswith("Use ")
    assert SECRET not in str(first)
    assert "Left out" not in str(first)
    assert (second["branch"], said_in(second)) == ("fix", ["user: Half a character ?"])


def test_codex_is_followed_from_branch_to_branch(desk, shop):
    shop.git("checkout", "-b", "fix")
    shop.git("branch", "-m", "feature/x", "renamed")
    append(
        codex_path(),
        codex_start(shop.root),
        {"timestamp": stamp(), "type": "response_item", "payload": {"role": "user", "content": "Injected"}},
        codex("UserMessage", "Before", seconds_ago=50),
        codex("CommandExecution", "Output"),
        codex("AgentMessage", "After", seconds_ago=-1),
    )

    items = desk.read_inbox()["items"]

    assert [(item["branch"], said_in(item)) for item in items] == [
        ("renamed", ["user: Before"]),
        ("fix", ["assistant: After"]),
    ]


def test_a_page_comes_again_until_it_is_done_and_then_only_what_is_new(desk, shop):
    path, line = claude_path(shop.root), json.dumps(claude(shop.root, "user", "Two")).encode()
    append(path, claude(shop.root, "user", "One"), line[:30])

    page = desk.read_inbox()
    assert said(page) == said(desk.read_inbox()) == ["user: One"]
    assert desk.read_inbox(cursor=page["cursor"], done=True)["items"] == []

    append(path, line[30:] + b"\n")
    assert said(desk.read_inbox()) == ["user: Two"]


def test_pages_give_everything_once(desk, shop):
    texts = [f"{n} " + '大"\x01 ' * 300 * n + "end" for n in range(1, 12)]
    append(claude_path(shop.root), *(claude(shop.root, "user", text) for text in texts))
    drop("long.md", "\n".join(texts).encode())

    pages = [desk.read_inbox()]
    while pages[-1]["items"]:
        pages.append(desk.read_inbox(cursor=pages[-1]["cursor"], done=len(pages) % 2 == 0))

    items = [item for page in pages for item in page["items"]]
    assert "".join(item.get("text", "") for item in items) == "\n".join(texts)
    assert "".join(m["text"] for item in items for m in item.get("messages", ())) == "".join(texts)


@pytest.mark.parametrize("arguments", [{"done": True}, {"cursor": "c_1"}, {"cursor": "c_1", "done": True}])
def test_done_needs_a_real_cursor(desk, arguments):
    with pytest.raises(ToolError, match="cursor"):
        desk.read_inbox(**arguments)


def test_the_stop_hook_queues_a_transcript_that_outlasts_its_worktree(desk, shop, tmp_path):
    worktree = shop.worktree(tmp_path / "elsewhere", "fix")
    append(
        transcript := tmp_path / "anywhere/s1.jsonl", claude(worktree.root, "user", "Kept", gitBranch="fix")
    )
    hook("stop", worktree.root, transcript_path=str(transcript))
    shop.git("worktree", "remove", worktree.path)

    assert said(desk.read_inbox()) == ["user: Kept"]


@pytest.mark.parametrize(
    "save",
    [
        lambda text: codecs.BOM_UTF8 + text.replace("\n", "\r\n").encode(),
        lambda text: text.rstrip().encode(),
        lambda text: f"\n{text}\n\n".encode(),
    ],
)
def test_files_read_the_same_however_they_were_saved(desk, shop, save):
    def lines(*records):
        return save("".join(f"{json.dumps(record)}\n" for record in records))

    drop("plan.MD", save("# Größe\nTwo lines\n"))
    append(claude_path(shop.root), lines(claude(shop.root, "user", "Größe")))
    append(codex_path(), lines(codex_start(shop.root), codex("UserMessage", "Größe")))

    document, *transcripts = desk.read_inbox()["items"]

    assert document["text"] == "# Größe\nTwo lines"
    assert [said_in(item) for item in transcripts] == [["user: Größe"]] * 2


def test_documents_are_for_all_or_for_one_repository_and_unfit_ones_are_named(desk):
    drop("all.txt", f"The token is {SECRET}".encode())
    drop("Shop/deep/ours.md", "Año".encode("utf-16"))
    drop("other/theirs.md", b"Left out")
    drop("scan.pdf", b"%PDF-1.7")
    drop("huge.txt", b"x" * (3 << 20))

    page = desk.read_inbox()

    assert {item["file"] for item in page["items"]} == {"all.txt", "Shop/deep/ours.md"}
    assert "Año" in str(page)
    assert SECRET not in str(page)
    assert [warning.split()[0] for warning in page["warnings"]] == ["huge.txt", "scan.pdf"]


def test_a_server_that_others_reach_keeps_its_users_conversations_to_itself(desk, shop):
    desk.agent.index_codebase(rootPath=shop.path)
    append(claude_path(shop.root), claude(shop.root, "user", "Private"))
    append(claude_path(shop.root, "memory/me.md"), b"Private")
    drop("plan.md", b"For all")

    with http_server(MCP_HTTP_ALLOWED_HOSTS="memory.example") as url, http_agent(url) as remote:
        page = remote.read_inbox(repo=shop.path)

    assert [item["text"] for item in page["items"]] == ["For all"]
    assert "no transcripts" in page["warnings"][0]


def test_memory_files_are_imported_once_and_wait_for_review(desk, shop):
    append(claude_path(shop.root, "memory/MEMORY.md"), b"# Memory\n- [Money](money.md) - cents\n")
    append(
        claude_path(shop.root, "memory/money.md"), b"---\r\nname: money\r\n---\r\n\r\nMoney is in cents.\r\n"
    )
    assert [item["text"] for item in desk.read_inbox()["items"]] == ["Money is in cents."]

    def imported():
        return json.loads(command("inbox", "--import-memory", "--repo", shop.path, "--json").output)[
            "imported"
        ]

    (note,) = imported()
    assert imported() == desk.read_inbox()["items"] == []
    assert desk.notes() == desk.notes(branch="main") == []
    desk.promote(note["id"])
    assert desk.texts(branch="main") == ["Money is in cents."]
