"""A `.env` gives the same settings however it was saved, and what is wrong with one is named."""

import re
from pathlib import Path

import pytest

from memory_mcp.errors import RefusalError
from memory_mcp.settings import Service, load_settings
from tests.support import command

TEXT = """\
STALE_BRANCH_DAYS=3
MCP_TRANSPORT=both
MEMORY_MCP_GRAPH_URL=bolt://127.0.0.1:7687
MEMORY_MCP_GRAPH_PASSWORD=Pässwort
"""
SAVED = {
    "plain": TEXT.encode(),
    "byte-order mark": TEXT.encode("utf-8-sig"),
    "CRLF": TEXT.replace("\n", "\r\n").encode(),
    "UTF-16": TEXT.replace("\n", "\r\n").encode("utf-16"),
    "UTF-16, big-endian": f"\ufeff{TEXT}".encode("utf-16-be"),
    "Windows-1252": TEXT.encode("cp1252"),
    "blank lines": f"\n{TEXT}".replace("\n", "\n \n\n").encode(),
    "letter case": re.sub(r"\w+=", lambda name: name[0].lower(), TEXT).replace("both", "Both").encode(),
    "no last newline": TEXT.rstrip().encode(),
    "shell style": re.sub(r"(\w+)=(.*)", r'export \1 = "\2"  # why', TEXT).encode(),
}


@pytest.fixture
def env_file():
    home = load_settings().home
    home.mkdir()
    return home / ".env"


@pytest.mark.parametrize("form", SAVED)
def test_the_file_reads_the_same_however_it_was_saved(env_file, caplog, form):
    env_file.write_bytes(SAVED[form])

    settings = load_settings()

    assert (settings.stale_branch_days, settings.transport) == (3, "both")
    assert settings.graph == Service("bolt://127.0.0.1:7687", secret="Pässwort")
    assert not caplog.text


def test_the_environment_wins_unless_it_is_blank(env_file, monkeypatch):
    env_file.write_bytes(SAVED["plain"])
    monkeypatch.setenv("STALE_BRANCH_DAYS", "0")
    monkeypatch.setenv("MCP_TRANSPORT", " ")

    assert (load_settings().stale_branch_days, load_settings().transport) == (0, "both")


@pytest.mark.parametrize("line", ["PASSWORD: hunter2", "PASSWORD hunter2", 'PASSWORD="hunter2', "hunter2"])
def test_a_line_that_is_no_setting_is_named_but_not_shown(env_file, line):
    env_file.write_text(f"STALE_BRANCH_DAYS=3\n\n\n{line}\n")

    with pytest.raises(RefusalError, match=r"Line 4 of .*\.env") as refusal:
        load_settings()
    assert "hunter2" not in str(refusal.value).replace(str(env_file), "")


@pytest.mark.parametrize("name", ["QDRANT_URL", "MEMORY_MCP_HOME", "MCP_OAUTH_SCOPES"])
def test_a_setting_without_effect_is_named(env_file, caplog, name):
    env_file.write_text(f"{name}=anything\nSTALE_BRANCH_DAYS=3\n")

    assert load_settings().stale_branch_days == 3
    assert [message.split()[0] for message in caplog.messages] == [name]


def test_every_line_of_the_example_has_an_effect(env_file, caplog):
    example = (Path(__file__).parents[2] / ".env.example").read_text(encoding="utf-8")
    env_file.write_text(re.sub(r"^#(?=\w+=)", "", example, flags=re.MULTILINE))

    settings = load_settings()

    assert settings.ollama and settings.qdrant and settings.graph and settings.http.oauth
    assert not caplog.text


@pytest.mark.parametrize(
    ("name", "value", "words"),
    [
        ("MEMORY_MCP_TOKEN", "short", "16 or more"),
        ("MCP_TRANSPORT", "sse", "stdio, http, both"),
        ("MCP_HTTP_PORT", "70000", "65535"),
        ("MCP_OAUTH_ISSUER", "https://login.example.com", "needs MCP_PUBLIC_URL"),
        ("MEMORY_MCP_OLLAMA_URL", "localhost:11434", "http://HOST:PORT"),
        ("MEMORY_MCP_GRAPH_URL", "bolt://me:hunter2@localhost", "holds credentials"),
    ],
)
def test_a_wrong_setting_is_named(monkeypatch, name, value, words):
    monkeypatch.setenv(name, value)

    result = command("token")

    assert result.exit_code == 1
    assert name in result.stderr and words in result.stderr and "hunter2" not in result.stderr
