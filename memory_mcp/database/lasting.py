"""Random values that are drawn once for a home, whichever process asks first."""

import secrets
from pathlib import Path
from tempfile import NamedTemporaryFile

from memory_mcp.database.sqlite import make_private_folder
from memory_mcp.text import decode


def lasting_random(path: Path, size: int = 32) -> str:
    """Return a file's one word. If there is no such file, make it, for this user alone."""
    if not path.exists():
        from filelock import FileLock

        make_private_folder(path.parent)
        with FileLock(f"{path}.lock"):
            if not path.exists():
                # A temporary file has mode 600, and the rename shows it whole or not at all.
                with NamedTemporaryFile("w", dir=path.parent, encoding="ascii", delete=False) as draft:
                    draft.write(f"{secrets.token_hex(size)}\n")
                Path(draft.name).replace(path)
    return decode(path.read_bytes()).strip()
