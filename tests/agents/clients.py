"""The real `claude` and `codex`, in a scratch home, talking to a scripted model on loopback."""

import json
import os
import subprocess
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

PROGRAMS = Path(__file__).parents[2] / ".tools" / "clients" / "node_modules" / ".bin"
# Read now, since every test starts by clearing such variables.
REQUIRED = os.environ.get("MEMORY_MCP_TEST_ALL") == "1"
_KEPT_VARIABLES = ("PATH", "HOME", "HF_HOME", "MEMORY_MCP_HOME", "GIT_CONFIG_GLOBAL", "GIT_CONFIG_NOSYSTEM")
# Codex would otherwise call its makers.
_CODEX_OFFLINE = [
    "--config=analytics.enabled=false",
    "--config=check_for_update_on_startup=false",
    "--config=features.plugins=false",
    "--config=features.apps=false",
]


def start(name, *arguments, cwd, **environment):
    if not (PROGRAMS / name).exists():
        (pytest.fail if REQUIRED else pytest.skip)(f"{name} is not installed: source .ci/setup/clients.sh")
    # Nothing of the developer's own account reaches the client.
    environment |= {variable: os.environ[variable] for variable in _KEPT_VARIABLES if variable in os.environ}
    environment["CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC"] = "1"
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    return subprocess.Popen([PROGRAMS / name, *arguments], cwd=cwd, env=environment, text=True, **pipes)


def run_client(name, *arguments, cwd, **environment):
    with start(name, *arguments, cwd=cwd, **environment) as process:
        try:
            output, errors = process.communicate(timeout=120)
        finally:
            process.kill()
    assert process.returncode == 0, output + errors
    return output


def trust_folder_in_claude(folder):
    """Record what a user's yes to the question on first start records."""
    path = Path.home() / ".claude.json"
    trusted = {"projects": {str(folder): {"hasTrustDialogAccepted": True}}}
    path.write_text(json.dumps(json.loads(path.read_text()) | trusted))


def trust_hooks_in_codex(folder):
    """Record what a user's yes in /hooks records."""
    questions = {"initialize": {"clientInfo": {"name": "test", "version": "1"}}, "hooks/list": {}}
    with start("codex", "app-server", *_CODEX_OFFLINE, cwd=folder) as process:
        for method, params in questions.items():
            print(
                json.dumps({"id": method, "method": method, "params": params}), file=process.stdin, flush=True
            )
            answer = next(line for line in map(json.loads, process.stdout) if line.get("id") == method)
        process.communicate(timeout=60)
    (listing,) = answer["result"]["data"]
    assert listing["warnings"] == listing["errors"] == []
    with (Path.home() / ".codex/config.toml").open("a") as config:
        for hook in listing["hooks"]:
            config.write(f'\n[hooks.state."{hook["key"]}"]\ntrusted_hash = "{hook["currentHash"]}"\n')


def converse(client, prompt, cwd, calls=(), answer="Done.", options=(), **environment):
    """Run one turn in which the model makes each (tool, arguments) call. Return the requests that it got."""
    script = _claude_events if client == "claude" else _codex_events
    with _model(script, list(calls), answer) as (url, requests):
        if client == "claude":
            environment |= {"ANTHROPIC_BASE_URL": url, "ANTHROPIC_API_KEY": "none"}
            arguments = ["-p", prompt, *options]
        else:
            provider = (
                f'model_providers.scripted={{name="scripted",base_url="{url}/v1",wire_api="responses"}}'
            )
            model = ['--config=model_provider="scripted"', f"--config={provider}"]
            arguments = ["exec", *model, *_CODEX_OFFLINE, *options, prompt]
        run_client(client, *arguments, cwd=cwd, **environment)
    return requests


@contextmanager
def _model(script, calls, answer):
    requests = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = self.rfile.read(int(self.headers["Content-Length"])).decode()
            # Clients also ask for titles and token counts, which are no part of the conversation.
            is_turn = json.loads(body).get("stream") and "memory-mcp" in body.replace("_", "-")
            if is_turn:
                requests.append(body)
            events = script(calls.pop(0) if calls and is_turn else None, answer, f"call_{len(requests)}")
            self.send_response(200)
            self.send_header("Content-Type", "text/event-stream")
            self.end_headers()
            self.wfile.write(
                "".join(f"event: {e['type']}\ndata: {json.dumps(e)}\n\n" for e in events).encode()
            )

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}", requests
        finally:
            server.shutdown()


def _claude_events(call, answer, call_id):
    if call:
        block = {"type": "tool_use", "id": call_id, "name": f"mcp__memory-mcp__{call[0]}", "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(call[1])}
    else:
        block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": answer}
    usage = {"input_tokens": 1, "output_tokens": 1}
    message = {
        "id": f"msg_{call_id}",
        "type": "message",
        "role": "assistant",
        "model": "scripted",
        "content": [],
    }
    return [
        {"type": "message_start", "message": message | {"usage": usage}},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {
            "type": "message_delta",
            "delta": {"stop_reason": "tool_use" if call else "end_turn"},
            "usage": usage,
        },
        {"type": "message_stop"},
    ]


def _codex_events(call, answer, call_id):
    if call:
        script = f"text(await tools.mcp__memory_mcp__{call[0]}({json.dumps(call[1])}))"
        item = {"type": "custom_tool_call", "call_id": call_id, "name": "exec", "input": script}
    else:
        item = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": answer}]}
    return [
        {"type": "response.created", "response": {"id": call_id}},
        {"type": "response.output_item.done", "item": item},
        {"type": "response.completed", "response": {"id": call_id}},
    ]
