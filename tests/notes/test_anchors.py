"""Notes that follow the code."""

import hashlib
import shutil

import pytest

from memory_mcp.actions.code_notes import anchor_changes
from memory_mcp.notes.anchors import places, sources
from tests.notes.conftest import Desk
from tests.support import ToolError

SYNC = """\
export class Syncer {
  retry(job: Job, attempts: number) {
    const delay = Math.min(attempts * 200, this.ceiling);
    return this.queue.schedule(job, delay);
  }

  flush() {
    return this.queue.drain();
  }
}
"""
RETRY_UPLOAD = """\
def retry_upload(blob, bucket):
    for attempt in range(3):
        if bucket.put_object(blob, timeout=30):
            return attempt
    raise UploadError(blob.name)
"""
SAVE = "def save(row):\n    return row.write(durable=True)\n"
UPLOAD = f"{RETRY_UPLOAD}\n\n{SAVE}"
FILES = {
    "src/sync.ts": SYNC,
    "upload.py": UPLOAD,
    "orders.py": f"{SAVE}\n\ndef order():\n    pass\n",
    "main.py": "from upload import retry_upload\n\n\ndef run():\n    retry_upload(1, 2)\n",
    "docs/guide.md": "# PostgreSQL\n\nHow to set it up.\n",
}
RETRY, UPLOADER = "src/sync.ts::Syncer.retry", "upload.py::retry_upload"


@pytest.fixture
def shop(make_repo):
    repo = make_repo(FILES)
    repo.git("checkout", "-b", "feature/x")
    return repo


def judged(desk, note_id):
    note = desk.note(note_id)
    return note.get("state"), note.get("anchors")


def test_code_that_a_text_names_becomes_its_anchors(desk):
    for text, anchors in [
        ("sync.ts is generated.", ["src/sync.ts"]),
        ("`Syncer.retry` and retry_upload() back off", [RETRY, UPLOADER]),
        (
            "See Syncer#flush, upload.py:12 and ./src/sync.ts",
            ["src/sync.ts::Syncer.flush", "upload.py", "src/sync.ts"],
        ),
        (f"Keep {RETRY} pure", [RETRY]),
        ("`save` in orders.py is slow", ["orders.py::save", "orders.py"]),
        ("We retry an order, then flush and run it, e.g. in PostgreSQL.", None),
        ("save() is defined twice", None),
        ("https://example.com/upload.py is not ours, nor is `make run`", None),
    ]:
        assert desk.ingest_note(text=text).get("anchors") == anchors, text


def test_a_listed_anchor_must_name_one_thing(desk):
    assert desk.ingest_note(text="Backs off", anchors=["retry"])["anchors"] == [RETRY]
    with pytest.raises(ToolError, match=r"ambiguous.*orders\.py::save"):
        desk.save("Slow", anchors=["save"])
    with pytest.raises(ToolError, match="not found"):
        desk.save("Slow", anchors=["nothing_here"])
    assert desk.texts() == ["Backs off"]


def test_notes_from_before_the_first_index_get_their_anchors_then(agent, make_repo):
    place = {"repo": "later", "branch": "main"}
    mentioned = agent.ingest_note(text="retry_upload() gives up after three tries", **place)
    listed = agent.ingest_note(text="Backs off", anchors=["Syncer.retry", "nothing_here"], **place)
    assert "anchors" not in mentioned
    assert "state" not in agent.search_memory(id=listed["id"], **place)["notes"][0]
    desk = Desk(agent, make_repo(FILES, "later"))

    agent.index_codebase(rootPath=desk.repo.path)
    desk.repo.write({"upload.py": UPLOAD.replace("(3)", "(5)")})

    assert judged(desk, mentioned["id"]) == ("changed", [UPLOADER])
    assert judged(desk, listed["id"]) == ("current", ["nothing_here", RETRY])


def test_only_an_edit_of_the_symbol_itself_labels_its_note(desk, shop):
    note = desk.save("retry_upload() in upload.py gives up after three tries")
    for content, state in [
        (f"import os\n\n\n{UPLOAD}".replace("durable=True", "durable=False"), "current"),
        ("\ufeff" + UPLOAD.replace("\n", "\r\n"), "current"),
        (UPLOAD.replace("    ", "\t").replace("(blob, timeout=30)", "(\nblob,\ntimeout = 30,\n)"), "current"),
        (UPLOAD.replace("(3)", "(5)"), "changed"),
        (SAVE, "missing"),
        (UPLOAD, "current"),
    ]:
        shop.write({"upload.py": content})
        assert judged(desk, note)[0] == state, content


def test_n4_a_note_on_a_file_is_labelled_and_never_hidden(desk, shop):
    note = desk.save("upload.py talks to the old bucket")
    shop.write({"upload.py": UPLOAD + "LIMIT = 3\n"})
    assert [(n["id"], n["state"]) for n in desk.notes("bucket")] == [(note, "changed")]
    assert "+LIMIT = 3" in desk.note(note)["diff"]
    shop.write({"upload.py": None})
    assert [(n["id"], n["state"]) for n in desk.notes("bucket")] == [(note, "missing")]
    assert desk.ids(path="upload.py") == [note]


def test_the_worst_anchor_decides(desk, shop):
    note = desk.save("Syncer.retry and retry_upload() must agree")
    shop.write({"src/sync.ts": SYNC.replace("200", "300"), "upload.py": SAVE})
    assert judged(desk, note) == ("missing", [RETRY, UPLOADER])


RENAMED = RETRY_UPLOAD.replace("retry_upload", "send_blob")


@pytest.mark.parametrize("followed_blindly", [0, 16])
@pytest.mark.parametrize(
    ("entity", "files", "state", "now"),
    [
        ("upload.py", {"upload.py": None, "net/blobs.py": UPLOAD}, "current", "net/blobs.py"),
        ("upload.py", {"upload.py": None, "net/upload.py": UPLOAD + "X = 1\n"}, "changed", "net/upload.py"),
        (UPLOADER, {"upload.py": None, "net/blobs.py": UPLOAD}, "current", "net/blobs.py::retry_upload"),
        (UPLOADER, {"upload.py": SAVE, "main.py": RETRY_UPLOAD}, "current", "main.py::retry_upload"),
        (
            UPLOADER,
            {"upload.py": SAVE, "b.py": RETRY_UPLOAD.replace("30", "9")},
            "changed",
            "b.py::retry_upload",
        ),
        (UPLOADER, {"upload.py": RENAMED + SAVE}, "current", "upload.py::send_blob"),
        (UPLOADER, {"upload.py": RENAMED.replace("30", "9")}, "changed", "upload.py::send_blob"),
        (RETRY, {"src/sync.ts": SYNC.replace("Syncer", "Mirror")}, "current", "src/sync.ts::Mirror.retry"),
    ],
)
def test_moved_code_is_followed(desk, shop, monkeypatch, followed_blindly, entity, files, state, now):
    monkeypatch.setattr(places, "_FOLLOWED_BLINDLY", followed_blindly)
    note = desk.save("Mind the back-off", anchors=[entity])
    shop.write(files)

    assert judged(desk, note) == (state, [now])
    assert desk.ids(path=now.partition("::")[0]) == [note]
    assert {"from": note, "to": now, "type": "ABOUT"} in desk.get_entity_graph(entity=now)["edges"]


def test_code_that_is_both_renamed_and_moved_is_followed(desk, shop):
    symbol, file = desk.save("Backs off", anchors=[UPLOADER]), desk.save("Generated", anchors=["src/sync.ts"])
    shop.write(
        {"upload.py": SAVE, "net/blobs.py": RENAMED, "src/sync.ts": None, "lib/a.ts": SYNC + "let a;\n"}
    )

    assert judged(desk, symbol) == ("current", ["net/blobs.py::send_blob"])
    assert judged(desk, file) == ("changed", ["lib/a.ts"])


def test_deleted_code_is_not_followed_to_what_always_resembled_it(desk, shop):
    shop.write({"upload.py": UPLOAD + RENAMED, "copy.py": FILES["orders.py"]})
    notes = [
        desk.save(f"On {entity}".replace(".", " "), anchors=[entity])
        for entity in (UPLOADER, "upload.py::save", "orders.py")
    ]
    shop.write({"upload.py": RENAMED, "orders.py": None})

    assert [judged(desk, note)[0] for note in notes] == ["missing"] * 3


def test_confirming_from_a_branch_leaves_other_checkouts_as_they_were(agent, desk, shop, tmp_path):
    note = desk.save("retry_upload() gives up in the end", branch="main")
    same, other = (Desk(agent, shop.worktree(tmp_path / name, name)) for name in ("same", "other"))
    shop.write({"upload.py": UPLOAD.replace("(3)", "(5)")})
    other.repo.write({"upload.py": UPLOAD.replace("(3)", "(7)")})
    assert [judged(d, note)[0] for d in (desk, same, other)] == ["changed", "current", "changed"]

    confirmed = desk.update_note(note_id=note, verdict="confirmed")

    assert (confirmed["state"], confirmed["trust"]) == ("current", "corroborated")
    assert [judged(d, note)[0] for d in (desk, same, other)] == ["current", "current", "changed"]
    (change,) = anchor_changes(agent.home, note, other.repo.path)["anchors"]
    assert "+    for attempt in range(7):" in change["diff"]


def test_confirming_accepts_that_code_has_gone(desk, shop):
    note = desk.save("Do not bring retry_upload() back")
    shop.write({"upload.py": SAVE})
    assert desk.update_note(note_id=note, verdict="confirmed")["state"] == "current"


def test_an_edit_anchors_the_new_text(desk):
    note = desk.save("retry_upload() backs off", anchors=["orders.py"])
    assert desk.update_note(note_id=note, text="Syncer.retry backs off")["anchors"] == ["orders.py", RETRY]
    assert desk.update_note(note_id=note, anchors=["main.py"])["anchors"] == ["main.py"]
    assert "anchors" not in desk.update_note(note_id=note, anchors=[])


def test_n1_anchors_outlast_the_index_and_promotion(agent, desk, shop):
    copy = desk.promote(desk.save("retry_upload() gives up after three tries"))
    shop.git("checkout", "main")
    shop.write({"upload.py": RENAMED.replace("(3)", "(5)")})
    agent.index_codebase(rootPath=shop.path, incremental=False)
    shutil.rmtree(agent.home.settings.index_folder)

    (note,) = desk.notes("tries")

    assert (note["id"], note["state"], note["anchors"]) == (copy, "changed", ["upload.py::send_blob"])


def test_a_files_bytes_alone_show_that_it_is_untouched_whatever_the_parser_makes_of_it(desk, monkeypatch):
    note = desk.save("retry_upload() gives up")
    monkeypatch.setattr(sources, "fingerprint_at", lambda *_: "of other lines")
    assert judged(desk, note)[0] == "current"
    with desk.agent.home.database.read() as db:
        (content,) = db.execute("SELECT content FROM anchors").fetchone()
    assert content == hashlib.sha256(UPLOAD.encode()).hexdigest()[:32]


def test_notes_are_written_and_read_while_the_index_fails(desk, monkeypatch):
    def fail(*_):
        raise OSError("No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(desk.agent.home.codebases, "snapshot", fail)
        note = desk.save("retry_upload() gives up")
        assert judged(desk, note) == (None, None)
    assert judged(desk, note) == ("current", [UPLOADER])


def test_hits_carry_their_notes(desk, shop):
    own, around = desk.save("Syncer.retry is capped " + "at length " * 40), desk.save("sync.ts is generated")
    desk.save("Syncer.retry is gone here", branch="other")
    shop.write({"src/sync.ts": SYNC.replace("200", "300")})

    hits = desk.search_code(query="Syncer retry")["hits"]

    (hit,) = (hit for hit in hits if hit.get("symbol") == "Syncer.retry")
    assert (hit["notes"][0]["id"], hit["notes"][0]["state"]) == (own, "changed")
    assert len(hit["notes"][0]["text"]) <= 160
    assert sorted(note["id"] for hit in hits for note in hit.get("notes", ())) == sorted([own, around])


def test_path_gives_what_is_known_of_a_file_folder_or_symbol(desk, shop):
    retry, flush, upload = (
        desk.save(f"{name} is odd") for name in ("Syncer.retry", "Syncer.flush", "upload.py")
    )
    for path in (
        "src",
        "src/",
        "./src/sync.ts",
        "src\\sync.ts",
        "sync.ts",
        f"{shop.path}/src",
        "sync.ts::Syncer",
    ):
        assert desk.ids(path=path) == [flush, retry], path
    assert desk.ids(path=RETRY) == [retry]
    assert desk.ids("odd", path="upload.py") == [upload]
    assert desk.ids(path="sr") == desk.ids("odd", path="orders.py") == []


def test_a_walk_from_a_note_goes_on_into_the_code(desk):
    note = desk.save("retry_upload() gives up")
    nodes = desk.get_entity_graph(entity=note, hops=2)["nodes"]
    assert {UPLOADER, "main.py::run"} <= {node["id"] for node in nodes}


def test_notes_on_the_same_code_are_related(desk):
    first, second = desk.save("Costs money", anchors=[RETRY]), desk.save("Priya wrote it", anchors=[RETRY])
    assert [(n["id"], n["type"]) for n in desk.note(first)["related"]] == [(second, "RELATES_TO")]


def test_the_stored_source_has_no_credentials(agent, desk, shop):
    shop.write({"keys.py": 'def connect_db():\n    return open_db(password="hunter2")\n'})
    note = desk.save("connect_db() is slow")
    shop.write({"keys.py": None})
    (change,) = anchor_changes(agent.home, note, shop.path)["anchors"]
    assert 'password="[redacted]"' in change["diff"]


def test_confirming_a_loss_on_one_branch_hides_no_move_or_edit_on_another(desk, shop):
    note = desk.save("retry_upload() tries three times", branch="main")
    shop.write({"upload.py": SAVE})
    assert desk.update_note(note_id=note, verdict="confirmed")["state"] == "current"
    shop.commit()

    shop.git("checkout", "-b", "other", "main")
    shop.write({"upload.py": SAVE, "transfer.py": RETRY_UPLOAD.replace("range(3)", "range(9)")})

    shown = desk.note(note)
    assert (shown["state"], shown["anchors"]) == ("changed", ["transfer.py::retry_upload"])


def test_path_takes_a_symbol_by_any_name_that_other_tools_take(desk):
    note = desk.save("`Syncer.retry` backs off")
    desk.save("`Syncer.flush` drains")

    for path in (RETRY, "sync.ts::retry", "Syncer.retry", "src/sync.ts:3"):
        assert desk.ids(path=path) == [note]
    assert desk.ids(path="nowhere") == []
    with pytest.raises(ToolError, match=r"orders\.py::save"):
        desk.ids(path="save")
