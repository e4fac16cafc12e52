"""The secret that HTTP clients and the review page present."""

import secrets

from memory_mcp.database.lasting import lasting_random
from memory_mcp.settings import Settings, checked_token


def access_token(settings: Settings) -> str:
    """Return MEMORY_MCP_TOKEN, or else the home's own token, which is made on first use."""
    if settings.token:
        return settings.token
    path = settings.home / "token"
    return checked_token(lasting_random(path), str(path))


def token_matches(presented: str, token: str) -> bool:
    """Compare in constant time."""
    return secrets.compare_digest(presented.encode(errors="replace"), token.encode())
