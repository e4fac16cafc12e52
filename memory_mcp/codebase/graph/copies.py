"""Files that repeat definitions made elsewhere: builds, vendored libraries and declarations."""

import re

_COPY = re.compile(
    r"(^|/)(dist|vendor|vendored|third_party|node_modules)/|\.(d\.[cm]?ts|pyi|(min|bundle)\.js)$"
)


def originals(paths: list[str]) -> list[str]:
    """Leave the copies out, unless there is nothing else."""
    return [path for path in paths if not _COPY.search(path)] or paths
