"""Settings, from the environment and then from `.env` in the home folder."""

import logging
import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import urlsplit

from memory_mcp.errors import RefusalError
from memory_mcp.text import decode

log = logging.getLogger(__name__)

# Derived data lives in a folder named for its format, so two releases can share a home.
INDEX_FORMAT = 1

TRANSPORTS = ("stdio", "http", "both")
SHORTEST_TOKEN = 16
_WEB = ("http", "https")
_BOLT = ("bolt", "bolt+s", "bolt+ssc", "neo4j", "neo4j+s", "neo4j+ssc")


@dataclass(frozen=True)
class Service:
    """Where a service listens. Credentials are kept apart, so that the address is fit to show."""

    url: str
    user: str | None = None
    secret: str | None = field(default=None, repr=False)

    @property
    def may_use_proxy(self) -> bool:
        """A proxy named in the environment would read whatever is sent without TLS."""
        return self.url.startswith("https:")


@dataclass(frozen=True)
class OAuth:
    issuer: str
    audience: str
    # None: the issuer's metadata names it.
    jwks_url: str | None = None
    scopes: tuple[str, ...] = ()


@dataclass(frozen=True)
class Http:
    host: str = "127.0.0.1"
    port: int = 8765
    path: str = "/mcp"
    # The endpoint as remote clients reach it.
    public_url: str | None = None
    allowed_hosts: tuple[str, ...] = ()
    allowed_origins: tuple[str, ...] = ()
    oauth: OAuth | None = None


@dataclass(frozen=True)
class Settings:
    home: Path
    stale_branch_days: int = 14
    index_file_concurrency: int = 6
    embed_batch_size: int = 64
    embedding_concurrency: int = 4
    workspace_root: Path | None = None
    code_workspace: Path | None = None
    transport: str = "stdio"
    http: Http = field(default_factory=Http)
    token: str | None = field(default=None, repr=False)
    embedding_model: str = "nomic-embed-text"
    ollama: Service | None = None
    qdrant: Service | None = None
    graph: Service | None = None

    @property
    def index_folder(self) -> Path:
        """Where all derived data lives. It can be deleted at any moment."""
        return self.home / "index" / f"v{INDEX_FORMAT}"


def load_settings() -> Settings:
    home = Path(os.environ.get("MEMORY_MCP_HOME") or "~/.memory-mcp").expanduser().resolve()
    in_file = _read_env_file(home / ".env")
    # Each setting is taken out as it is read, which leaves those that mean nothing.
    values = in_file | _given(os.environ)
    settings = Settings(
        home=home,
        stale_branch_days=_number(values, "STALE_BRANCH_DAYS", Settings.stale_branch_days, least=0),
        index_file_concurrency=_number(values, "INDEX_FILE_CONCURRENCY", Settings.index_file_concurrency),
        embed_batch_size=_number(values, "EMBED_BATCH_SIZE", Settings.embed_batch_size),
        embedding_concurrency=_number(values, "EMBEDDING_CONCURRENCY", Settings.embedding_concurrency),
        workspace_root=_folder(values, "WORKSPACE_ROOT"),
        code_workspace=_folder(values, "CODE_WORKSPACE"),
        transport=_transport(values),
        http=_http(values),
        token=_token(values),
        embedding_model=values.pop("MEMORY_MCP_EMBEDDING_MODEL", Settings.embedding_model),
        ollama=_service(_url(values, "MEMORY_MCP_OLLAMA_URL"), values.pop("MEMORY_MCP_OLLAMA_API_KEY", None)),
        qdrant=_service(_url(values, "MEMORY_MCP_QDRANT_URL"), values.pop("MEMORY_MCP_QDRANT_API_KEY", None)),
        graph=_service(
            _url(values, "MEMORY_MCP_GRAPH_URL", _BOLT),
            values.pop("MEMORY_MCP_GRAPH_PASSWORD", None),
            values.pop("MEMORY_MCP_GRAPH_USER", None),
        ),
    )
    # No refusal, since a later release may share the home.
    for name in sorted(in_file.keys() & values.keys()):
        log.warning("%s in %s has no effect. Check it against .env.example.", name, home / ".env")
    return settings


def checked_token(token: str, source: str) -> str:
    if len(token) < SHORTEST_TOKEN or not all("!" <= character <= "~" for character in token):
        raise RefusalError(
            f"{source} must hold {SHORTEST_TOKEN} or more ASCII characters and no space. "
            "Remove it to have a token made."
        )
    return token


def _read_env_file(path: Path) -> dict[str, str]:
    if not path.is_file():
        return {}
    from io import StringIO

    from dotenv import dotenv_values
    from dotenv.parser import parse_stream

    text = decode(path.read_bytes())
    for key, value, (source, start), is_broken in parse_stream(StringIO(text)):
        if is_broken or (key and (value is None or not key.isidentifier())):
            # A statement starts with the blank lines before it. It is not shown, since it may be a password.
            line = start + source.removesuffix(source.lstrip()).count("\n")
            raise RefusalError(f"Line {line} of {path} can't be read. Write it as NAME=value.")
    return _given({name.upper(): value for name, value in dotenv_values(stream=StringIO(text)).items()})


def _given(values: Mapping[str, str | None]) -> dict[str, str]:
    return {name: value.strip() for name, value in values.items() if value and value.strip()}


def _number(values: dict[str, str], name: str, default: int, least: int = 1) -> int:
    text = values.pop(name, str(default))
    if not text.isdecimal() or int(text) < least:
        raise RefusalError(f"{name} is {text!r}. Set it to a whole number, {least} or more.")
    return int(text)


def _folder(values: dict[str, str], name: str) -> Path | None:
    return Path(values.pop(name)).expanduser().resolve() if name in values else None


def _list(values: dict[str, str], name: str) -> tuple[str, ...]:
    return tuple(values.pop(name, "").replace(",", " ").split())


def _url(values: dict[str, str], name: str, schemes: tuple[str, ...] = _WEB) -> str | None:
    if not (url := values.pop(name, None)):
        return None
    try:
        parts = urlsplit(url)
        valid = parts.scheme in schemes and parts.hostname and parts.port != 0
    except ValueError:
        valid = False
    # The value is not shown, since it may hold a password.
    if not valid:
        raise RefusalError(f"{name} is not an address. Write it as {schemes[0]}://HOST:PORT.")
    if "@" in parts.netloc:
        raise RefusalError(f"{name} holds credentials. Move them to their own settings (see .env.example).")
    return url


def _service(url: str | None, secret: str | None, user: str | None = None) -> Service | None:
    return Service(url.rstrip("/"), user, secret) if url else None


def _token(values: dict[str, str]) -> str | None:
    token = values.pop("MEMORY_MCP_TOKEN", None)
    return checked_token(token, "MEMORY_MCP_TOKEN") if token else None


def _transport(values: dict[str, str]) -> str:
    transport = values.pop("MCP_TRANSPORT", Settings.transport).lower()
    if transport not in TRANSPORTS:
        raise RefusalError(f"MCP_TRANSPORT is {transport!r}. Set it to one of: {', '.join(TRANSPORTS)}.")
    return transport


def _http(values: dict[str, str]) -> Http:
    if (port := _number(values, "MCP_HTTP_PORT", Http.port, least=0)) > 65535:
        raise RefusalError(f"MCP_HTTP_PORT is {port}. Set it to 65535 or less.")
    public_url = _url(values, "MCP_PUBLIC_URL")
    return Http(
        host=values.pop("MCP_HTTP_HOST", Http.host).strip("[]"),
        port=port,
        path="/" + values.pop("MCP_HTTP_PATH", Http.path).strip("/"),
        public_url=public_url,
        allowed_hosts=_list(values, "MCP_HTTP_ALLOWED_HOSTS"),
        allowed_origins=tuple(origin.rstrip("/") for origin in _list(values, "MCP_HTTP_ALLOWED_ORIGINS")),
        oauth=_oauth(values, public_url),
    )


def _oauth(values: dict[str, str], public_url: str | None) -> OAuth | None:
    if not (issuer := _url(values, "MCP_OAUTH_ISSUER")):
        return None
    if not public_url:
        raise RefusalError("MCP_OAUTH_ISSUER needs MCP_PUBLIC_URL. Set it to the address that clients use.")
    return OAuth(
        issuer=issuer,
        audience=values.pop("MCP_OAUTH_AUDIENCE", public_url),
        jwks_url=_url(values, "MCP_OAUTH_JWKS_URL"),
        scopes=_list(values, "MCP_OAUTH_SCOPES"),
    )
