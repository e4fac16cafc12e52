"""`.gitignore` rules for a walk from the top down, in a folder without git."""

import re
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple

from pathspec.patterns.gitignore.spec import GitIgnoreSpecPattern


class _Rule(NamedTuple):
    folder: str
    regex: re.Pattern[str]
    folders_only: bool
    ignores: bool


@dataclass(frozen=True)
class IgnoreRules:
    # The rule that wins comes first: later lines before earlier, nearer files before farther.
    _rules: tuple[_Rule, ...] = ()

    def plus(self, folder: str, text: str) -> "IgnoreRules":
        rules = []
        for line in text.split("\n"):
            folders_only = line.rstrip().endswith("/")
            # Git, too, passes over a line that it cannot read.
            with suppress(ValueError, re.error):
                regex, ignores = GitIgnoreSpecPattern.pattern_to_regex(
                    line.rstrip()[:-1] if folders_only else line
                )
                if regex is not None:
                    rules.append(_Rule(folder, re.compile(regex), folders_only, bool(ignores)))
        return IgnoreRules((*reversed(rules), *self._rules))

    def ignore(self, path: str, is_folder: bool) -> bool:
        for rule in self._rules:
            match = (is_folder or not rule.folders_only) and rule.regex.search(path.removeprefix(rule.folder))
            # A named group marks a match of a folder above, which the walk has already let through.
            if match and match.lastgroup is None:
                return rule.ignores
        return False
