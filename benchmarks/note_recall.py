"""Recall of search_memory: the share of each question's evidence among the first notes.

    python benchmarks/note_recall.py FOLDER

FOLDER holds JSON files of {"notes": {name: text}, "questions": [{"query": ..., "evidence": [name]}]}. Each
file becomes a repository of one home. `engineering-notes` is such a folder: it is model-written and
model-labelled, and its questions avoid the words of their answers.
"""

import argparse
import json
import sys
import tempfile
from pathlib import Path
from statistics import mean

from stdio_client import StdioClient

DEPTHS = (1, 5, 10)


def recalls(server: StdioClient, path: Path) -> list[list[float]]:
    data = json.loads(path.read_text(encoding="utf-8"))
    place = {"repo": f"set-{path.stem}", "branch": "main"}
    ids = {
        name: json.loads(server.call("ingest_note", text=text, **place))["id"]
        for name, text in data["notes"].items()
    }
    rows = []
    for question in data["questions"]:
        reply = json.loads(server.call("search_memory", query=question["query"], **place))
        found = [note["id"] for note in reply["notes"]]
        rows.append([mean(ids[name] in found[:depth] for name in question["evidence"]) for depth in DEPTHS])
    return rows


def report(name: str, rows: list[list[float]]) -> None:
    columns = zip(DEPTHS, zip(*rows, strict=True), strict=True)
    figures = "  ".join(f"recall@{depth} {mean(column):.3f}" for depth, column in columns)
    print(f"{name:<8} {len(rows):>4} questions  {figures}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    everything = []
    with (
        tempfile.TemporaryDirectory() as home,
        StdioClient([sys.executable, "-m", "memory_mcp", "serve"], {"MEMORY_MCP_HOME": home}) as server,
    ):
        for path in sorted(folder.glob("*.json")):
            report(path.stem, rows := recalls(server, path))
            everything += rows
    report("all", everything)


if __name__ == "__main__":
    main()
