"""The prompt hook's misses, noise and time.

    python benchmarks/prompt_hook.py quality CHECKOUT CHECKOUT...
    python benchmarks/prompt_hook.py time CHECKOUT

A project's notes are the bodies of its commit messages. A related prompt is the subject of one of those
commits, and is missed if that commit's note is not shown. The other projects' subjects, and everyday prompts,
are unrelated, and any note shown for one is noise. The model-written shop notes are asked for in other words.
"""

import argparse
import json
import random
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median, quantiles

from memory_mcp.cli.hooks.place import locate
from memory_mcp.cli.hooks.prompt import MOST_NOTES
from memory_mcp.notes import store
from memory_mcp.notes.model import Note
from memory_mcp.notes.reminders import reminders
from memory_mcp.notes.visibility import View

DATA = Path(__file__).parent / "engineering-notes"
EVERYDAY = (DATA / "everyday-prompts.txt").read_text(encoding="utf-8").splitlines()
PROMPTS = 200


def commits(checkout: Path) -> list[tuple[str, str]]:
    """Return subjects and bodies, shuffled. Merges, robots' commits and trailers are left out."""
    log = ["git", "-C", str(checkout), "log", "-z", "--no-merges", "--format=%an%n%s%n%b"]
    found = {}
    for entry in filter(None, subprocess.check_output(log).decode(errors="replace").split("\0")):
        author, subject, body = entry.split("\n", 2)
        body = " ".join(re.sub(r"(?m)^([\w-]+: |Closes |Fixes |Ref ).*", "", body).split())[:400]
        subject = re.sub(r"\(#\d+\)", "", subject)
        if "bot" not in author and len(body) >= 80 and subject.strip() not in body:
            found[body] = subject
    pairs = [(subject, body) for body, subject in found.items()]
    random.Random(0).shuffle(pairs)
    return pairs


def fill(home: Path, checkout: Path, texts: list[str]):
    database, scope = locate(home, str(checkout))
    with database.write() as db:
        for number, text in enumerate(texts):
            ids = dict.fromkeys(("id", "lineage"), f"n_{number:012x}")
            store.insert(db, Note(**ids, repository=scope.repository.id, scope=scope.key, text=text))
    return database, View.of(scope)


def rates(checkout: Path, texts: list[str], related: list[tuple[str, int]], others: list[str]) -> list[float]:
    with tempfile.TemporaryDirectory() as home:
        database, view = fill(Path(home), checkout, texts)
        with database.read() as db:

            def shown(prompt: str) -> list[int]:
                return [int(note.id[2:], 16) for note in reminders(db, view, prompt)[:MOST_NOTES]]

            result = [
                sum(wanted not in shown(prompt) for prompt, wanted in related) / len(related),
                *(sum(bool(shown(p)) for p in prompts) / len(prompts) for prompts in (others, EVERYDAY)),
            ]
        database.close()
    return result


def quality(checkouts: list[Path]) -> None:
    def report(name: str, size: int, figures: list[float]) -> None:
        print(f"{name:<20}{size:>7,}" + "".join(f"{figure:>16.1%}" for figure in figures), flush=True)

    print(f"{'':<20}{'notes':>7}{'missed':>16}{'noise: others':>16}{'noise: everyday':>16}")
    projects = {checkout: commits(checkout) for checkout in checkouts}

    def subjects_besides(checkout: Path | None) -> list[str]:
        return [s for other, pairs in projects.items() if other != checkout for s, _ in pairs[:50]]

    for checkout, pairs in projects.items():
        for size in sorted({min(len(pairs), most) for most in (20, 100, 10_000)}):
            related = [(subject, number) for number, (subject, _) in enumerate(pairs[: min(size, PROMPTS)])]
            texts = [body for _, body in pairs[:size]]
            report(checkout.name, size, rates(checkout, texts, related, subjects_besides(checkout)))
    shop = json.loads((DATA / "shop.json").read_text(encoding="utf-8"))
    (questions,) = (part for part in shop.values() if isinstance(part, list))
    related = [(q["query"], list(shop["notes"]).index(q["evidence"][0])) for q in questions]
    texts = list(shop["notes"].values())
    report("shop", len(texts), rates(checkouts[0], texts, related, subjects_besides(None)))


def timing(checkout: Path) -> None:
    pairs = commits(checkout)[:10_000]
    program = Path(sys.executable).with_name("memory-mcp")
    with tempfile.TemporaryDirectory() as home:
        fill(Path(home), checkout, [body for _, body in pairs])[0].close()
        hook = [str(program), "hook", "prompt", "--home", home]
        times: dict[str, list[float]] = {}
        for number, (subject, _) in enumerate(pairs[:60]):
            long = " ".join(body for _, body in pairs[number : number + 40])
            for name, command, prompt in (
                ("python -c pass", [sys.executable, "-c", "pass"], ""),
                ("one line", hook, subject),
                ("10 KB", hook, long),
            ):
                event = json.dumps({"session_id": f"{name}{number}", "cwd": str(checkout), "prompt": prompt})
                start = time.perf_counter()
                output = subprocess.run(command, input=event.encode(), capture_output=True, check=True).stdout
                times.setdefault(name, []).append((time.perf_counter() - start) * 1000)
                assert output or name != "10 KB", "A hook that fails is quick too."
    print(f"{len(pairs):,} notes")
    for name, values in times.items():
        ratio = median(values) / median(times["python -c pass"])
        tail = quantiles(values, n=20)[18]
        print(f"{name:<16} median {median(values):5.1f} ms ({ratio:.1f} x)   95th percentile {tail:5.1f} ms")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("what", choices=["quality", "time"])
    parser.add_argument("checkouts", type=lambda path: Path(path).resolve(), nargs="+")
    options = parser.parse_args()
    if options.what == "quality":
        quality(options.checkouts)
    else:
        timing(options.checkouts[0])


if __name__ == "__main__":
    main()
