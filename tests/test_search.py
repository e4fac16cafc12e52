"""What search_code finds, and what its hits cover."""

import json

import pytest

from tests.support import command

SYNC = '''\
"""Keeps the local copy up to date."""

import time

BACKOFF_CEILING = 30


class Syncer:
    """Pushes records to the server."""

    def retry(self, upload):
        time.sleep(1)
        raise RuntimeError("the upload was given up after too many attempts")

    cadence = "hourly"

    # Empties the outbox.
    @staticmethod
    def flush():
        def drain():
            return "bucket"

        return drain()


epilogue = Syncer()
'''


def hits(agent, repo, query, **options):
    return agent.search_code(query=query, repo=repo.path, **options)["hits"]


def place(hit):
    return hit["file"], hit.get("symbol"), hit["start"], hit["end"]


@pytest.mark.parametrize(
    ("query", "symbol", "start", "end"),
    [
        ("backoff ceiling", None, 1, 5),
        ("pushes records", "Syncer", 8, 9),
        ("Syncer", "Syncer", 8, 9),
        ("retry", "Syncer.retry", 11, 13),
        ("cadence", "Syncer", 15, 15),
        ("outbox", "Syncer.flush", 18, 23),
        ("bucket", "Syncer.flush.drain", 20, 21),
        ("epilogue", None, 26, 26),
    ],
)
def test_every_part_of_a_file_is_found_where_it_is(agent, make_repo, query, symbol, start, end):
    repo = make_repo({"sync.py": SYNC})

    assert place(hits(agent, repo, query)[0]) == ("sync.py", symbol, start, end)


LOOKALIKES = {
    "billing/invoice.py": "LATE_FEE = 5\n\nclass Invoice:\n    def send(self):\n        return LATE_FEE\n",
    "mail/letter.py": "class Letter:\n    def send(self):\n        return 'sent'\n",
    "mail/send.py": "def deliver(invoice):\n" + "    send(Invoice, send, LATE_FEE, late_fee, Letter)\n" * 30,
}


@pytest.mark.parametrize(
    ("query", "file", "symbol"),
    [
        ("Invoice", "billing/invoice.py", "Invoice"),
        ("class Invoice", "billing/invoice.py", "Invoice"),
        ("Invoice.send", "billing/invoice.py", "Invoice.send"),
        ("`Letter::send()`", "mail/letter.py", "Letter.send"),
        ("mail.letter.Letter.send", "mail/letter.py", "Letter.send"),
        ("mail/letter.py::Letter.send", "mail/letter.py", "Letter.send"),
        ("LATE_FEE", "billing/invoice.py", None),
        ("letter.py", "mail/letter.py", "Letter"),
    ],
)
def test_name_puts_its_definition_first(agent, make_repo, query, file, symbol):
    assert place(hits(agent, make_repo(LOOKALIKES), query)[0])[:2] == (file, symbol)


def test_constructors_and_overloads_do_not_crowd_out_other_files(agent, make_repo):
    repo = make_repo({"Cart.java": "class Cart {\n  Cart() {}\n  Cart(int size) {}\n}\n"})

    assert [hit["symbol"] for hit in hits(agent, repo, "Cart")] == ["Cart"]


@pytest.mark.parametrize(
    ("query", "line"),
    [
        ("the disk is out of room", 3),
        ("OSError: The disk is out of room", 3),
        ("cannot write report.txt to volume /mnt/a", 4),
        ("error.disk-full", 5),
        ('"no room"', 6),
    ],
)
def test_pasted_text_finds_its_line(agent, make_repo, query, line):
    source = (
        "def save(name):\n    check()\n    fail('the disk is out of room')\n"
        "    fail(f'cannot write {name} to volume {where}')\n"
        "    fail('error.disk-full')\n    fail('no room')\n"
    )
    decoy = "def disk_room():\n" + "    room(out, disk, volume, write, cannot, error, full, no)\n" * 9
    repo = make_repo({"io.py": source, "disk_room.py": decoy, "tests/test_io.py": source})

    first = hits(agent, repo, query)[0]
    assert (first["file"], first["symbol"], first["line"]) == ("io.py", "save", line)


@pytest.mark.parametrize(
    ("query", "file"),
    [
        ("refund approval", "refund.py"),
        ("tests for refund approval", "tests/test_refund.py"),
        ("refund approval documentation", "docs/refund.md"),
        ("refund approval example", "examples/refund.py"),
    ],
)
def test_tests_and_docs_come_first_only_when_asked_for(agent, make_repo, query, file):
    paths = ("refund.py", "tests/test_refund.py", "docs/refund.md", "examples/refund.py")
    repo = make_repo({path: f"def approve_refund():\n    return {n}\n" for n, path in enumerate(paths)})

    assert hits(agent, repo, query)[0]["file"] == file


@pytest.mark.parametrize(
    ("filters", "known"),
    [({"path": "nope/"}, "billing, mail"), ({"language": "pyton"}, "python"), ({"kind": "func"}, "function")],
)
def test_filter_that_leaves_nothing_names_what_there_is(agent, make_repo, filters, known):
    reply = agent.search_code(query="send", repo=make_repo(LOOKALIKES).path, **filters)

    assert reply["hits"] == []
    assert known in " ".join(reply["warnings"])


def test_long_symbol_goes_on_in_further_chunks(agent, make_repo):
    repo = make_repo({"a.py": "def long():\n" + "    step()\n" * 900 + "    finale()\n"})

    assert place(hits(agent, repo, "finale")[0]) == ("a.py", "long", 801, 902)
    assert place(hits(agent, repo, "long")[0]) == ("a.py", "long", 1, 400)


def test_other_text_is_cut_into_overlapping_windows(agent, make_repo):
    repo = make_repo({"notes.txt": "filler\n" * 54 + "needle\n" + "filler\n" * 100})

    assert sorted((hit["start"], hit["end"]) for hit in hits(agent, repo, "needle")) == [(1, 60), (51, 110)]


def test_meaning_finds_what_shares_no_word_with_the_query(agent, make_repo):
    repo = make_repo(
        {
            "a.py": "def authenticate(user, password):\n    return verify_credentials(user, password)\n",
            "b.py": "def resize_image(width, height):\n    return scale_pixels(width, height)\n",
            "c.py": "def compute_invoice_total(prices, tax):\n    return sum(prices) + tax\n",
        }
    )
    assert agent.index_codebase(rootPath=repo.path, wait=True)["pending"] == 0

    assert hits(agent, repo, "make a picture smaller")[0]["symbol"] == "resize_image"
    assert hits(agent, repo, "login")[0]["symbol"] == "authenticate"
    assert "warnings" not in agent.search_code(query="login", repo=repo.path)


@pytest.mark.parametrize("query", ["a.b-c", "c++", "it's", "x:y", '"open', "NOT", "'; DROP TABLE blobs; --"])
def test_punctuation_in_a_query_is_plain_text(agent, make_repo, query):
    """S1"""
    repo = make_repo({"yes.txt": f"see {query} here\n", "no.txt": "unrelated\n"})

    assert hits(agent, repo, query)[0]["file"] == "yes.txt"


def test_query_without_words_finds_nothing(agent, make_repo):
    """S1"""
    assert hits(agent, make_repo(), "*") == []


@pytest.mark.parametrize("query", ["缓存", "migrate", "缓"])
def test_text_without_spaces_is_searchable(agent, make_repo, query):
    """S2"""
    repo = make_repo({"a.py": "# 先清空缓存再跑migrate命令\n", "b.py": "# 其他内容\n"})

    assert hits(agent, repo, query)[0]["file"] == "a.py"


@pytest.mark.parametrize(
    "filters",
    [
        {"path": "web"},
        {"path": "./web/"},
        {"path": "**/*.ts"},
        {"language": "TypeScript"},
        {"kind": "method"},
    ],
)
def test_filters_apply_before_the_limit(agent, make_repo, filters):
    """S3"""
    strong = {f"webhooks/refund{n}.py": f"def refund():\n    return refund(refund, {n})\n" for n in range(50)}
    repo = make_repo({**strong, "web/cart.ts": "class Cart {\n  clear() {\n    log('no refund');\n  }\n}\n"})

    assert hits(agent, repo, "refund", limit=5, **filters)[0]["symbol"] == "Cart.clear"


def test_reply_stays_bounded_and_says_that_it_was_cut(agent, make_repo):
    """S4"""
    repo = make_repo({f"{n}.txt": ("common " * 20 + "\n") * 500 for n in range(10)})

    reply = agent.search_code(query="common", repo=repo.path, limit=100, includeText=True)
    assert reply["hits"]
    assert "cut" in " ".join(reply["warnings"])


def test_related_files_come_from_imports(agent, make_repo):
    repo = make_repo(
        {
            "pay.py": "import tax\n\ndef checkout():\n    return tax.due()\n",
            "tax.py": "def due():\n    pass\n",
            "app.py": "import pay\n",
            "other.py": "x = 1\n",
        }
    )

    assert sorted(agent.search_code(query="checkout", repo=repo.path, limit=1)["relatedFiles"]) == [
        "app.py",
        "tax.py",
    ]


def test_subfolder_name_stands_for_that_folder(agent, make_repo):
    repo = make_repo({"api/a.py": "def refund():\n    pass\n", "web/b.py": "def refund():\n    return 1\n"})
    agent.index_codebase(rootPath=str(repo.root / "api"))

    assert [hit["file"] for hit in agent.search_code(query="refund", repo="api")["hits"]] == ["api/a.py"]


def test_commands_print_for_people_and_for_programs(make_repo, monkeypatch):
    repo = make_repo({"sync.py": SYNC.replace("time.sleep(1)", "print('\x1b[2J')"), "logo.png": b"\0"})
    monkeypatch.chdir(repo.root)

    assert "1 files, 4 symbols\n1 parsed, 0 reused, 0 removed\nSkipped: 1 binary" in command("index").stdout
    printed = command("search", "retry", "--text").stdout
    assert printed.startswith("sync.py:11-13  Syncer.retry method\n    11      def retry")
    assert "print('\\x1b[2J')" in printed
    assert json.loads(command("search", "retry", "--json").stdout)["hits"][0]["symbol"] == "Syncer.retry"
    refused = command("search", "retry", "--repo", "/no/such/folder")
    assert (refused.exit_code, refused.stdout) == (1, "")
    assert "/no/such/folder" in refused.stderr
