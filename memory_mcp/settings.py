"""Settings, from the environment and then from `.env` in the home folder."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from memory_mcp.errors import RefusalError
from memory_mcp.text import decode

# Derived data lives in a folder named for its format, so two releases can share a home.
INDEX_FORMAT = 1


@dataclass(frozen=True)
class Settings:
    home: Path
    stale_branch_days: int = 14
    index_file_concurrency: int = 6
    embed_batch_size: int = 64
    workspace_root: Path | None = None

    @property
    def index_folder(self) -> Path:
        """Where all derived data lives. It can be deleted at any moment."""
        return self.home / "index" / f"v{INDEX_FORMAT}"


def load_settings() -> Settings:
    home = Path(os.environ.get("MEMORY_MCP_HOME") or "~/.memory-mcp").expanduser().resolve()
    values = {**_read_env_file(home / ".env"), **{name: v for name, v in os.environ.items() if v}}
    return Settings(
        home=home,
        stale_branch_days=_number(values, "STALE_BRANCH_DAYS", Settings.stale_branch_days, least=0),
        index_file_concurrency=_number(values, "INDEX_FILE_CONCURRENCY", Settings.index_file_concurrency),
        embed_batch_size=_number(values, "EMBED_BATCH_SIZE", Settings.embed_batch_size),
        workspace_root=_folder(values, "WORKSPACE_ROOT"),
    )


def _read_env_file(path: Path) -> dict[str, str]:
    if not path.is_file():
        return {}
    from io import StringIO

    from dotenv import dotenv_values

    values = dotenv_values(stream=StringIO(decode(path.read_bytes())))
    return {name.upper(): value for name, value in values.items() if value}


def _number(values: Mapping[str, str], name: str, default: int, least: int = 1) -> int:
    text = values.get(name, str(default)).strip()
    if not text.isdecimal() or int(text) < least:
        raise RefusalError(f"{name} is {text!r}. Set it to a whole number, {least} or more.")
    return int(text)


def _folder(values: Mapping[str, str], name: str) -> Path | None:
    return Path(values[name]).expanduser().resolve() if name in values else None
