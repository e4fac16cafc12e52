"""Who may call over HTTP: the holder of the home's token, or of one from the configured OAuth issuer."""

import logging
import threading
import time
from urllib.parse import urlsplit

import anyio.to_thread
import httpx
import jwt
from mcp.server.auth.provider import AccessToken

from memory_mcp.access_token import token_matches
from memory_mcp.settings import OAuth

log = logging.getLogger(__name__)

# Never a shared-secret algorithm: the issuer's public key would then do as the secret.
ALGORITHMS = [f"{family}{bits}" for family in ("RS", "PS", "ES") for bits in (256, 384, 512)] + ["EdDSA"]
CLOCK_SKEW_SECONDS = 30
TIMEOUT_SECONDS = 5
# However many bad tokens arrive, an issuer that fails is asked no more often than this.
RETRY_SECONDS = 10


class Verifier:
    def __init__(self, token: str, oauth: OAuth | None) -> None:
        self._token, self._oauth = token, oauth
        self._lock = threading.Lock()
        self._keys: jwt.PyJWKClient | None = None
        self._retry_at = 0.0

    async def verify_token(self, token: str) -> AccessToken | None:
        if token_matches(token, self._token):
            scopes = list(self._oauth.scopes) if self._oauth else []
            return AccessToken(token=token, client_id="owner", scopes=scopes)
        if not self._oauth:
            return None
        try:
            return await anyio.to_thread.run_sync(self._verify_issued, token, self._oauth)
        except jwt.PyJWTError as error:
            log.warning("An OAuth token was refused: %.200r", str(error))
            return None

    def _verify_issued(self, token: str, oauth: OAuth) -> AccessToken:
        claims = jwt.decode(
            token,
            self._key_for(token, oauth),
            algorithms=ALGORITHMS,
            audience=oauth.audience,
            issuer=oauth.issuer,
            leeway=CLOCK_SKEW_SECONDS,
            options={"require": ["exp", "aud", "iss"]},
        )
        granted = claims.get("scope") or claims.get("scp") or []
        return AccessToken(
            token=token,
            client_id=str(claims.get("client_id") or claims.get("azp") or claims.get("sub")),
            scopes=granted.split() if isinstance(granted, str) else granted,
            expires_at=int(claims["exp"]),
            subject=claims.get("sub"),
        )

    def _key_for(self, token: str, oauth: OAuth) -> jwt.PyJWK:
        key_id = jwt.get_unverified_header(token).get("kid", "")
        with self._lock:
            if time.monotonic() < self._retry_at:
                raise jwt.PyJWKClientError(f"{oauth.issuer} did not answer a moment ago")
            try:
                self._keys = self._keys or jwt.PyJWKClient(
                    oauth.jwks_url or _discover_keys(oauth.issuer), timeout=TIMEOUT_SECONDS
                )
                return self._keys.get_signing_key(key_id)
            except (httpx.HTTPError, jwt.PyJWKClientConnectionError, ValueError) as error:
                self._retry_at = time.monotonic() + RETRY_SECONDS
                raise jwt.PyJWKClientError(f"The keys of {oauth.issuer} can't be had: {error}") from error


def _discover_keys(issuer: str) -> str:
    """Return the issuer's `jwks_uri`, from its RFC 8414 metadata or its OpenID configuration."""
    parts = urlsplit(issuer.rstrip("/"))
    for url in (
        f"{parts.scheme}://{parts.netloc}/.well-known/oauth-authorization-server{parts.path}",
        f"{parts.geturl()}/.well-known/openid-configuration",
    ):
        response = httpx.get(url, timeout=TIMEOUT_SECONDS)
        if response.is_success and "json" in response.headers.get("content-type", ""):
            metadata = response.json()
            if metadata.get("issuer") == issuer and "jwks_uri" in metadata:
                return str(metadata["jwks_uri"])
    raise ValueError("no metadata names that exact issuer and a jwks_uri; set MCP_OAUTH_JWKS_URL")
