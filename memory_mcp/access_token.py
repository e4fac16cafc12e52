"""The secret that HTTP clients and the review page present."""

import secrets
from pathlib import Path
from tempfile import NamedTemporaryFile

from memory_mcp.database.sqlite import make_private_folder
from memory_mcp.settings import Settings, checked_token
from memory_mcp.text import decode


def access_token(settings: Settings) -> str:
    """Return MEMORY_MCP_TOKEN, or else the home's own token, which is made on first use."""
    if settings.token:
        return settings.token
    path = settings.home / "token"
    if not path.exists():
        _create(path)
    return checked_token(decode(path.read_bytes()).strip(), str(path))


def token_matches(presented: str, token: str) -> bool:
    """Compare in constant time."""
    return secrets.compare_digest(presented.encode(errors="replace"), token.encode())


def _create(path: Path) -> None:
    from filelock import FileLock

    make_private_folder(path.parent)
    with FileLock(f"{path}.lock"):
        if not path.exists():
            # A temporary file has mode 600, and the rename shows it whole or not at all.
            with NamedTemporaryFile("w", dir=path.parent, encoding="ascii", delete=False) as draft:
                draft.write(f"{secrets.token_hex(32)}\n")
            Path(draft.name).replace(path)
