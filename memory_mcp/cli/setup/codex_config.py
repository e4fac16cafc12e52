"""Our entries in Codex's config.toml."""

import re
import tomllib
from collections.abc import MutableMapping
from functools import reduce
from operator import getitem
from typing import Any

import tomlkit
from tomlkit.items import InlineTable

from memory_mcp.cli.setup.entries import process_entry
from memory_mcp.cli.setup.json_text import Json, member
from memory_mcp.cli.setup.launch import NAME, TOKEN_VARIABLE, Launch

# Without this a turn does not wait for a server. `required = true` would also stop Codex when ours is broken.
GRACE = "mcp_optional_startup_grace_ms"
_GRACE_LINE = f"{GRACE} = 10000 # So that the first turn has the tools of memory-mcp.\n"
_TIME_LIMITS = {"startup_timeout_sec": 30, "tool_timeout_sec": 120}
_PROCESS_KEYS = ("command", "args", "env", "env_vars", "cwd")
_URL_KEYS = ("url", "bearer_token_env_var", "http_headers", "env_http_headers")
_UNSAFE = f"its entry for {NAME} is written in a way that can't be changed safely"


def server(text: str) -> Json:
    return dict(member(member(tomllib.loads(text), "mcp_servers", dict), NAME, dict))


def waits_for_server(text: str) -> bool:
    return bool(tomllib.loads(text).get(GRACE) or server(text).get("required"))


def register(text: str, launch: Launch) -> str:
    old = server(text)
    if launch.url:
        same = old.get("url") == launch.url
        stale = _PROCESS_KEYS if same else _PROCESS_KEYS + _URL_KEYS
        wanted: Json = {} if same else {"url": launch.url, "bearer_token_env_var": TOKEN_VARIABLE}
    else:
        stale, wanted = ("env", *_URL_KEYS), process_entry(launch, old)
    new = _TIME_LIMITS | {key: value for key, value in old.items() if key not in stale} | wanted
    for key in old.keys() - new.keys():
        text = _without(text, NAME, key)
    document = tomlkit.parse(text)
    servers = document.get("mcp_servers", {})
    if NAME not in servers and not isinstance(servers, InlineTable):
        # At the end, where it comes between no comment and the table that the comment is about.
        header = f"[mcp_servers.{NAME}]\n"
        document = tomlkit.parse(f"{text}\n{header}" if text else header)
    table = document["mcp_servers"].setdefault(NAME, tomlkit.inline_table())
    _make_equal(table, dict(sorted(new.items(), key=lambda item: item[0] in _TIME_LIMITS)))
    text = ("" if GRACE in document else _GRACE_LINE) + tomlkit.dumps(document)
    if server(text) != new:
        raise ValueError(_UNSAFE)
    return text


def unregister(text: str) -> str:
    if server(text) and server(text := _without(text, NAME)):
        raise ValueError(_UNSAFE)
    return text.replace(_GRACE_LINE, "")


def _without(text: str, *keys: str) -> str:
    """Take out a value below `mcp_servers`.

    A table owns the comments that follow it, which are about the next one. So it is emptied, not deleted,
    and then its header goes.
    """
    document = tomlkit.parse(text)
    _empty(reduce(getitem, keys[:-1], document["mcp_servers"]), keys[-1])
    name = r"\s*\.\s*".join(rf"""["']?{key}["']?""" for key in ("mcp_servers", *keys))
    return re.sub(rf"(?m)(^\n)?^[ \t]*\[\s*{name}\s*(\.[^]\n]+)?\].*\n?", "", tomlkit.dumps(document))


def _make_equal(table: MutableMapping[str, Any], wanted: Json) -> None:
    for key in [key for key in table if key not in wanted]:
        del table[key]
    for key, value in wanted.items():
        if isinstance(value, dict):
            if key not in table:
                table[key] = tomlkit.inline_table()
            _make_equal(table[key], value)
        elif table.get(key) != value:
            table[key] = value


def _empty(parent: Any, key: str) -> None:
    if isinstance(parent[key], dict) and not isinstance(parent[key], InlineTable):
        for inner in list(parent[key]):
            _empty(parent[key], inner)
    else:
        del parent[key]
