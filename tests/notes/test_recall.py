import shutil

import pytest

from tests.support import ToolError

RETRY = "Uploads are retried three times with exponential back-off before the job fails."
FONTS = "Invoices are typeset in Garamond."


def test_a_paraphrase_finds_the_note_first(desk):
    desk.save(FONTS)
    wanted = desk.save(RETRY, source="claude")
    desk.save("The staging database is reset every Monday.")

    first = desk.notes("what happens when sending a file to the server goes wrong")[0]

    assert (first["id"], first["text"], first["branch"]) == (wanted, RETRY, "feature/x")
    assert (first["source"], first["trust"]) == ("claude", "provisional")


def test_an_unrelated_query_finds_nothing(desk):
    desk.save(RETRY)

    assert desk.notes("banana bread recipe") == []


def test_a_branch_sees_its_own_notes_and_mains_and_no_others(desk):
    own, shared = desk.save("Retry limit on x"), desk.save("Retry limit on main", branch="main")
    desk.save("Retry limit on y", branch="feature/y")

    for query in (None, "retry limit"):
        assert set(desk.ids(query)) == {own, shared}
        assert desk.ids(query, include_main=False) == [own]
        assert desk.ids(query, branch="main") == [shared]


def test_another_branchs_note_cannot_be_read_by_id(desk):
    theirs = desk.save(RETRY, branch="feature/y")

    with pytest.raises(ToolError, match="no note"):
        desk.note(theirs)


@pytest.mark.parametrize("query", [None, "cache"])
def test_pages_cover_every_note_once(desk, query):
    saved = [
        desk.save(f"Cache rule {number}", branch=("main", "feature/x")[number % 2]) for number in range(7)
    ]
    seen, cursor = [], None

    for _ in range(3):
        page = desk.search_memory(query=query, limit=3, cursor=cursor)
        seen += [note["id"] for note in page["notes"]]
        cursor = page.get("cursor")

    assert cursor is None
    assert (sorted(seen) == sorted(saved)) if query else (seen == saved[::-1])


def test_linked_notes_come_along_for_two_hops(desk):
    far = desk.save("Gardening happens on Fridays.")
    third = desk.save("The moon is far away.", links=[{"to": far}])
    second = desk.save(FONTS, links=[{"to": third, "type": "because"}])
    desk.save(RETRY, links=[{"to": second, "type": "DEPENDS_ON", "strength": 0.5}])

    related = desk.notes("upload retries", limit=1)[0]["related"]

    assert [(r["id"], r["type"], r.get("strength"), r.get("via")) for r in related] == [
        (second, "DEPENDS_ON", 0.5, None),
        (third, "because", None, second),
    ]
    assert len(desk.notes("upload retries", hops=1)[0]["related"]) == 1


def test_links_never_lead_through_another_branchs_note(desk):
    one, other = desk.save(RETRY, branch="main"), desk.save(FONTS, branch="main")
    bridge = desk.save("The moon is far away.", links=[{"to": one}, {"to": other}])

    assert [r["id"] for r in desk.notes("upload retries")[0]["related"]] == [bridge, other]
    assert "related" not in desk.notes("upload retries", branch="feature/y")[0]


@pytest.mark.parametrize("query", ["a.b-c", "c++", "it's", "x:y", '"open', "NOT", "*", "-- ;", "缓存"])
def test_query_syntax_is_plain_text(desk, query):
    """S1"""
    desk.save(FONTS)
    wanted = desk.save("In a.b-c the c++ build says it's x:y, \"open or NOT. 先清空缓存")

    found = desk.ids(query)

    assert query in ("*", "-- ;") or found[0] == wanted


def test_filters_apply_before_the_limit(desk):
    """S3"""
    for number in range(50):
        desk.save(f"Database timeout: the database timeout is {number} seconds.", branch="main")
    weak = desk.save("Lunch is at noon, with no timeout.", tags=["Office"], kind="Convention")

    for narrowing in ({"tags": ["office"]}, {"kind": "convention"}, {"include_main": False}):
        assert desk.ids("database timeout", limit=5, **narrowing) == [weak]
        assert desk.ids(limit=5, **narrowing) == [weak]


@pytest.mark.parametrize("word", ["pipeline ", '流水线"\x01 '])
def test_a_huge_note_is_cut_in_lists_and_read_whole_in_pages(desk, word):
    """S4"""
    text = (word * (100_000 // len(word))).strip()
    note_id = desk.save(text)

    listed = desk.search_memory(query=word)
    parts, cursor = [], None
    while not parts or cursor:
        page = desk.search_memory(id=note_id, cursor=cursor)
        parts.append(page["notes"][0]["text"])
        cursor = page.get("cursor")

    assert listed["notes"][0]["truncated"] == len(text)
    assert "cut" in listed["warnings"][0]
    assert "".join(parts) == text


def test_a_full_reply_says_so_and_its_cursor_goes_on(desk):
    saved = [desk.save(f"{number} " + "long " * 390) for number in range(14)]

    first = desk.search_memory(limit=14)
    rest = desk.ids(limit=14, cursor=first["cursor"])

    assert first["truncated"] == 14
    assert [note["id"] for note in first["notes"]] + rest == saved[::-1]


def test_a_note_outlives_the_index(desk):
    """N1"""
    wanted = desk.save(RETRY)
    desk.repo.write({"app.py": "def run(): pass\n"})
    desk.agent.index_codebase(rootPath=desk.repo.path, incremental=False)

    shutil.rmtree(desk.agent.home.settings.home / "index")

    assert desk.ids("what happens when sending a file to the server goes wrong") == [wanted]


def test_a_star_reads_main_in_every_repository(agent):
    agent.ingest_note(text="Deploy shop with make", repo="shop", branch="main")
    agent.ingest_note(text="Deploy blog with rsync", repo="blog", branch="main")
    agent.ingest_note(text="Deploy blog by hand", repo="blog", branch="draft")

    for query in (None, "deploy"):
        notes = agent.search_memory(repo="*", query=query)["notes"]
        assert sorted((note["repo"], note["branch"]) for note in notes) == [
            ("blog", "main"),
            ("shop", "main"),
        ]


def test_an_unknown_name_gives_no_notes_and_the_known_names(desk):
    """N9"""
    desk.save(RETRY)

    reply = desk.search_memory(repo="storefront")

    assert (reply["notes"], reply["known"]) == ([], ["shop"])


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"text": " \n"}, "`text` is empty"),
        ({"text": "x" * 200_001}, "200,001 characters"),
        ({"text": "a\0b"}, "NUL"),
        ({"tags": "db"}, "`tags` is wrong"),
        ({"tags": [""]}, "empty string"),
        ({"key": "two\nlines"}, "one line"),
        ({"metadata": {"a": "b" * 5000}}, "`metadata` is over"),
        ({"links": [{"to": "n_000000000000"}]}, "no note that this branch sees"),
        ({"links": [{"to": "x", "strength": 2}]}, "from 0 to 1"),
        ({"links": [{"to": "x", "type": "supersedes"}]}, "Pass `supersedes`"),
        ({"supersedes": ["n_000000000000"]}, "no note that this branch sees"),
        ({"repo": "other", "branch": "b", "links": [{"to": "x"}]}, "No repository is called other"),
    ],
)
def test_a_bad_note_is_refused_and_changes_nothing(desk, arguments, cause):
    with pytest.raises(ToolError, match=cause):
        desk.ingest_note(**{"text": RETRY, **arguments})

    assert desk.notes() == []
    assert desk.search_memory(repo="other")["known"] == ["shop"]


@pytest.mark.parametrize(
    "arguments", [{"limit": 0}, {"hops": 3}, {"cursor": "x"}, {"cursor": "rank:²", "query": "a"}]
)
def test_a_bad_search_is_refused(desk, arguments):
    with pytest.raises(ToolError, match=f"`{next(iter(arguments))}`"):
        desk.search_memory(**arguments)
