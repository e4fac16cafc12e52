"""The README's examples work, and the docs link only to what exists."""

import json
import re
import shlex
import shutil
from pathlib import Path

from tests.support import Repo, command

ROOT = Path(__file__).parents[1]


def test_the_examples_answer_in_a_clone(tmp_path, monkeypatch):
    clone = Repo.create(tmp_path / "memory-mcp", {"README.md": ""})
    shutil.copytree(ROOT / "memory_mcp", clone.root / "memory_mcp", ignore=shutil.ignore_patterns("*.pyc"))
    monkeypatch.chdir(clone.root)
    readme = (ROOT / "README.md").read_text(encoding="utf-8")
    lines = re.findall(r"(?m)(?:^|uv run )memory-mcp ((?!ui).*)", readme)

    assert len(lines) > 4
    for line in lines:
        result = command(*shlex.split(line, comments=True), "--json")
        assert result.exit_code == 0 and "merged_tips" in str(json.loads(result.stdout)), line


def test_every_link_leads_to_a_file():
    for page in [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]:
        for target in re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text(encoding="utf-8")):
            assert (page.parent / target).exists(), (page.name, target)
