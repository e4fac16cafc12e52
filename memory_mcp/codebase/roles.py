"""What a file is for, as its path tells."""

import re
from enum import StrEnum
from functools import lru_cache


class Role(StrEnum):
    SOURCE = "source"
    TEST = "test"
    EXAMPLE = "example"
    DOCS = "docs"
    # Configuration, data and anything else that is not code.
    OTHER = "other"


_TEST = re.compile(
    r"""
    (^|/)(?i:tests?|specs?|__tests__|__mocks__|testdata|test[-_]?(utils?|helpers?|suite)|fixtures|e2e)/
    | [a-z.](Tests?|Specs?)/
    | (^|/)(test_[^/]*|conftest\.py|tests?\.\w+)$
    | [._-](test|tests|spec|unittest|test-d)\.\w+$
    | [a-z0-9](Tests?|Spec|Suite|IT)\.\w+$
    | \.bats$
    """,
    re.VERBOSE,
)
_EXAMPLE = re.compile(
    r"(^|/)(_?examples?|samples?|demos?|bench|benches|benchmarks?|docs_src)/|[._-]bench(mark)?s?\.\w+$", re.I
)
_DOCS = re.compile(r"\.(md|mdx|markdown|rst|adoc)$|(^|/)(docs?/.*\.(txt|html)|readme|changelog|news)$", re.I)
_OTHER = re.compile(
    r"\.(json\w?|ya?ml|toml|xml|txt|csv|tsv|lock|sum|po|pot|svg|ini|cfg|snap|map|log|(min|bundle)\.(js|css))$"
    r"|(^|/)(\.[^/.]+|licen[cs]e[^/]*|copying|authors|notice)$",
    re.I,
)
_COPY = re.compile(
    r"(^|/)(dist|vendor|vendored|third_party|node_modules)/|\.(d\.[cm]?ts|pyi|(min|bundle)\.js)$"
)
_RETIRED = re.compile(
    r"(^|[/_.-])(deprecated|legacy|obsolete|old|compat|vendor(ed)?|third[_-]?party|generated)([/_.-]|$)"
    r"|(^|/)(changelog|changes|history|news|release-?notes)(\.(md|rst|txt))?$"
    r"|(^|/)dist/.*\.([cm]?[jt]s|css)$",
    re.I,
)


@lru_cache(maxsize=1 << 17)
def role_of(path: str) -> Role:
    if _TEST.search(path):
        return Role.TEST
    if _DOCS.search(path):
        return Role.DOCS
    if _EXAMPLE.search(path):
        return Role.EXAMPLE
    return Role.OTHER if _OTHER.search(path) else Role.SOURCE


def is_test(path: str) -> bool:
    return role_of(path) is Role.TEST


def originals(paths: list[str]) -> list[str]:
    """Leave out builds, vendored libraries and declarations, unless there is nothing else."""
    return [path for path in paths if not _COPY.search(path)] or paths


@lru_cache(maxsize=1 << 14)
def is_retired(path: str) -> bool:
    """Say whether a file is kept rather than worked on: old, generated, a record, or somebody else's."""
    return _RETIRED.search(path) is not None
