"""The reference pages list every tool, argument, command, option and setting, and nothing that is gone."""

import re
from pathlib import Path

import click

from memory_mcp import settings
from memory_mcp.cli.app import app

ROOT = Path(__file__).parents[1]
SHARED_OPTIONS = {"--repo", "--branch", "--json"}


def rows(page):
    """Return the cells of each table row that starts with code, under each name in its first cell."""
    lines = (ROOT / "docs" / page).read_text(encoding="utf-8").splitlines()
    table = [line.split("|")[1:-1] for line in lines if line.startswith("| `")]
    return {
        name.strip(): cells for cells in table for name in re.findall(r"`([a-z][a-z_ -]*)[^`]*`", cells[0])
    }


def commands(group, above=""):
    for name, command in group.commands.items():
        if isinstance(command, click.Group):
            yield from commands(command, f"{above}{name} ")
        else:
            yield above + name, command


def test_every_tool_is_documented_with_its_arguments(agent):
    documented = rows("tools.md")
    assert documented.keys() == {tool.name for tool in agent.tools()}
    for tool in agent.tools():
        arguments, schema = documented[tool.name][1], tool.input_schema
        assert {"branch", *re.findall(r"`(\w+)`", arguments)} == {"branch", *schema["properties"]}, tool.name
        assert set(re.findall(r"\*\*`(\w+)`", arguments)) == set(schema["required"]), tool.name


def test_every_command_is_documented_with_its_options():
    documented = rows("commands.md")
    assert documented.keys() == dict(commands(app)).keys()
    for name, command in commands(app):
        listed = set(re.findall(r"`(--[a-z-]+)`", documented[name][2])) | SHARED_OPTIONS
        options = [{*p.opts, *p.secondary_opts} for p in command.params if isinstance(p, click.Option)]
        assert all(spellings & listed for spellings in options), name
        assert listed <= SHARED_OPTIONS.union(*options), name


def test_every_setting_is_documented():
    read = re.findall(r'"([A-Z]+(?:_[A-Z]+)+)"', Path(settings.__file__).read_text(encoding="utf-8"))
    example = (ROOT / ".env.example").read_text(encoding="utf-8")
    # The home holds the file, so the example can only speak of it.
    assert {*re.findall(r"^#(\w+)=", example, re.MULTILINE), "MEMORY_MCP_HOME"} == set(read)
    assert "MEMORY_MCP_HOME" in example
