"""The real server over streamable HTTP: who gets in, and what they can read."""

import socket
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import anyio
import httpx
import jwt
import pytest
from cryptography.hazmat.primitives.asymmetric import ec

from memory_mcp.access_token import access_token
from memory_mcp.errors import RefusalError
from memory_mcp.settings import Http, load_settings
from memory_mcp.tools.http import create_app, listen
from memory_mcp.tools.server import create_server
from tests.services.support import TOKEN, free_port, http_agent, http_server, json_server, twenty_clients
from tests.support import ToolError, command, server_process

LIST_TOOLS = {"jsonrpc": "2.0", "id": 1, "method": "tools/list"}
PUBLIC_URL = "https://memory.example.com/mcp"
CODE = {"pay.py": "def refund_order(order):\n    return order\n"}


def post(url, token=TOKEN, body=LIST_TOOLS, **headers):
    if token:
        headers["authorization"] = f"Bearer {token}"
    return httpx.post(url, json=body, headers={"accept": "application/json, text/event-stream", **headers})


def test_the_token_is_made_once_and_kept_private():
    with ThreadPoolExecutor(8) as threads:
        tokens = set(threads.map(access_token, [load_settings()] * 8))

    assert tokens == {command("token").stdout.strip()}
    assert sys.platform == "win32" or (load_settings().home / "token").stat().st_mode & 0o777 == 0o600


def test_only_a_sound_request_with_the_token_gets_in():
    """U3"""
    with http_server(MCP_HTTP_ALLOWED_HOSTS="gpu-box") as url:
        assert post(url).json()["result"]["tools"]
        assert post(url, host="gpu-box:8765").status_code == 200
        for token in (None, "wrong", TOKEN[:-1], TOKEN + "x"):
            assert post(url, token).status_code == 401
        assert post(url, None).headers["www-authenticate"].startswith("Bearer")
        assert post(url, host="other.example.com").status_code == 421
        assert post(url, origin="https://other.example.com").status_code == 403
        assert post(url, body={"padding": "x" * 1_100_000}).status_code == 413
        health = httpx.get(url.replace("/mcp", "/health"))
        assert (health.text, health.headers.get("server")) == ("ok", None)


@pytest.mark.parametrize("host", ["0.0.0.0", "::", "192.0.2.1"])
def test_host_and_origin_are_checked_on_every_bind_address(agent, host):
    app = create_app(create_server(agent.home), Http(host=host), TOKEN)

    async def status(**headers):
        async with httpx.AsyncClient(transport=httpx.ASGITransport(app)) as client:
            return (await client.get("http://localhost:8765/health", headers=headers)).status_code

    assert agent.portal.call(status) == 200
    assert agent.portal.call(partial(status, host="other.example.com")) == 421
    assert agent.portal.call(partial(status, origin="https://other.example.com")) == 403


def test_a_port_in_use_is_named(monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        monkeypatch.setenv("MCP_HTTP_PORT", str(taken.getsockname()[1]))
        with pytest.raises(RefusalError, match="change MCP_HTTP_HOST or MCP_HTTP_PORT"):
            listen(load_settings().http)


def test_code_is_read_only_in_the_allowed_folders(make_repo, tmp_path):
    inside, outside = make_repo(CODE, "work/shop"), make_repo(CODE, "private")
    indexed = make_repo(CODE, "indexed")
    beside = make_repo(CODE, "work-too")
    (tmp_path / "work/link").symlink_to(outside.root)
    inside.worktree(tmp_path / "elsewhere", "away")
    guest = outside.worktree(tmp_path / "work/guest", "guest")
    command("index", indexed.path)

    with (
        http_server(CODE_WORKSPACE=str(tmp_path / "work"), WORKSPACE_ROOT=str(tmp_path)) as url,
        http_agent(url) as agent,
    ):
        for repo in (inside.path, indexed.path, guest.path):
            assert agent.search_code(query="refund_order", repo=repo)["hits"]
        paths = (
            outside.path,
            beside.path,
            f"{inside.path}/../../private",
            f"{tmp_path}/work/link",
            "/nowhere",
        )
        calls = [{"repo": repo} for repo in (*paths, "work-too")]
        for call in (*calls, {"repo": "shop", "branch": "away"}, {"repo": "private", "branch": "main"}):
            with pytest.raises(ToolError, match="outside the folders that can be read over HTTP"):
                agent.search_code(query="refund_order", **call)
        with pytest.raises(ToolError, match="outside the folders"):
            agent.index_codebase(rootPath=outside.path)
        with pytest.raises(ToolError):
            agent.read_code(repo=inside.path, entity="../../private/pay.py")


def test_both_transports_share_one_memory_and_only_http_is_confined(make_repo):
    repo, port = make_repo(CODE), free_port()

    with (
        server_process(MCP_TRANSPORT="both", MCP_HTTP_PORT=str(port)) as local,
        http_agent(f"http://127.0.0.1:{port}/mcp", access_token(load_settings())) as remote,
    ):
        with pytest.raises(ToolError, match="outside the folders"):
            remote.search_code(query="refund_order", repo=repo.path)
        local.index_codebase(rootPath=repo.path)
        note = local.ingest_note(text="Refunds take three days.", repo=repo.path, branch="main")

        assert remote.search_code(query="refund_order", repo=repo.path)["hits"]
        assert [found["id"] for found in remote.search_memory(repo="shop")["notes"]] == [note["id"]]


def test_twenty_clients_work_at_once(make_repo, tmp_path):
    with http_server(CODE_WORKSPACE=str(tmp_path)) as url:
        anyio.run(twenty_clients, url, make_repo)


def test_an_issuers_token_gets_in_only_if_it_is_for_us_and_current():
    key, other_key = ec.generate_private_key(ec.SECP256R1()), ec.generate_private_key(ec.SECP256R1())
    public = jwt.algorithms.ECAlgorithm.to_jwk(key.public_key(), as_dict=True) | {"kid": "one"}

    def answer(request):
        pages = {
            "/team/.well-known/openid-configuration": {"issuer": issuer, "jwks_uri": f"{address}/keys"},
            "/keys": {"keys": [public]},
        }
        return (200, pages[request.path]) if request.path in pages else (404, {})

    def issued(signer=key, algorithm="ES256", **changes):
        claims = {"iss": issuer, "aud": PUBLIC_URL, "exp": time.time() + 600, "scope": "memory", **changes}
        present = {name: value for name, value in claims.items() if value}
        return jwt.encode(present, signer and jwt.Key.load(signer, algorithm), algorithm, {"kid": "one"})

    with json_server(answer) as address:
        issuer = f"{address}/team"
        with http_server(
            MCP_OAUTH_ISSUER=issuer, MCP_PUBLIC_URL=PUBLIC_URL, MCP_OAUTH_SCOPES="memory"
        ) as url:
            assert post(url, issued(), host="memory.example.com").status_code == 200
            assert post(url, TOKEN).status_code == 200
            for token in (
                issued(aud="https://other.example.com/mcp"),
                issued(aud=None),
                issued(iss=address),
                issued(exp=time.time() - 60),
                issued(exp=None),
                issued(other_key),
                issued(None, "none"),
                issued("s" * 32, "HS256"),
                "not.a.token",
            ):
                assert post(url, token).status_code == 401
            assert post(url, issued(scope="email")).status_code == 403

            path = "/.well-known/oauth-protected-resource/mcp"
            assert f'"https://memory.example.com{path}"' in post(url, None).headers["www-authenticate"]
            metadata = httpx.get(url.replace("/mcp", path)).json()
            assert (metadata["resource"], metadata["authorization_servers"]) == (PUBLIC_URL, [issuer])
