"""The whole graph of a small project in each language.

A fixture lists its files, then each of its edges as `source type target...`. A symbol whose name is unique
goes without its path, and `?` marks an edge that rests on a name alone.
"""

from collections import Counter
from pathlib import Path

import pytest

from memory_mcp.codebase.syntax.languages import LANGUAGES, has_grammar, language_of
from tests.graphs import graph, tree, whole

FIXTURES = sorted((Path(__file__).parent / "fixtures" / "languages").glob("*.txt"))


def load(fixture):
    files, _, edges = fixture.read_text(encoding="utf-8").partition("=== edges\n")
    rows = (line.split() for line in edges.splitlines())
    return tree(files), {f"{source} {kind} {to}" for source, kind, *targets in rows for to in targets}


def spelt(edges):
    homes = Counter(end.rpartition("::")[2] for end in {end for edge in edges for end in edge[:2]})

    def short(node_id):
        name = node_id.rpartition("::")[2]
        return name if homes[name] == 1 else node_id

    return {
        f"{short(e.source)} {e.type.lower()} {short(e.target)}{'?' * (e.evidence == 'name')}" for e in edges
    }


@pytest.mark.parametrize("fixture", FIXTURES, ids=lambda path: path.stem)
def test_a_project_has_exactly_its_edges_from_either_end(agent, make_repo, fixture):
    """G2, G6"""
    files, expected = load(fixture)
    code = graph(agent, make_repo(files))

    assert spelt(whole(code, "out")) == expected
    assert spelt(whole(code, "in")) == expected


def test_files_saved_on_windows_give_the_same_edges(agent, make_repo):
    for fixture in FIXTURES:
        files, expected = load(fixture)
        saved = {path: "\ufeff" + text.rstrip().replace("\n", "\r\n") for path, text in files.items()}

        assert spelt(whole(graph(agent, make_repo(saved, fixture.stem)), "in")) == expected


def test_each_language_with_a_grammar_has_a_fixture():
    covered = {language_of(path) for fixture in FIXTURES for path in load(fixture)[0]}

    assert set(filter(has_grammar, LANGUAGES)) - covered == {"markdown"}
