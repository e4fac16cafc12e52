import gc
from collections.abc import Awaitable, Callable
from functools import partial
from typing import TYPE_CHECKING

import click

from memory_mcp.settings import TRANSPORTS, load_settings

if TYPE_CHECKING:
    from memory_mcp.actions.home import Home

Serving = Callable[[], Awaitable[None]]


@click.command()
@click.option("--transport", type=click.Choice(TRANSPORTS), help="Default: MCP_TRANSPORT, or else stdio.")
def serve(transport: str | None) -> None:
    """Run the MCP server."""
    from memory_mcp.codebase.index.pool import ParserPool

    # Importing the SDK takes about a second, so a parser and the model get ready meanwhile.
    # Nothing that is imported is garbage, and looking for some would take a fifth longer.
    gc.disable()
    settings = load_settings()
    transport = transport or settings.transport
    pool = ParserPool(settings.index_file_concurrency)
    pool.warm_up()

    from memory_mcp.actions.home import Home

    with Home(settings, pool=pool) as home:
        home.embeddings.embedder.warm_up()

        import anyio

        from memory_mcp.tools.server import create_server
        from memory_mcp.tools.stdio import serve_stdio

        serving: Serving = partial(serve_stdio, create_server(home))
        if transport != "stdio":
            serving = _over_http(home, alongside=serving if transport == "both" else None)
        home.services.start(report=lambda line: click.echo(f"memory-mcp: {line}", err=True))
        gc.freeze()
        gc.set_threshold(50_000)
        gc.enable()
        anyio.run(serving)


def _over_http(home: "Home", alongside: Serving | None) -> Serving:
    from memory_mcp.access_token import access_token
    from memory_mcp.actions.confinement import confined
    from memory_mcp.tools.http import address, create_app, listen, serve_http
    from memory_mcp.tools.server import create_server

    http = home.settings.http
    app = create_app(create_server(confined(home)), http, access_token(home.settings))
    listener = listen(http)
    click.echo(f"memory-mcp: listening on {address(http, listener)}", err=True)
    return partial(serve_http, app, listener, alongside)


@click.command()
def token() -> None:
    """Print the bearer token that HTTP clients need."""
    from memory_mcp.access_token import access_token

    click.echo(access_token(load_settings()))


COMMANDS = [serve, token]
