import gc

import click

from memory_mcp.settings import load_settings


@click.command()
@click.option("--transport", type=click.Choice(["stdio"]), default="stdio", show_default=True)
def serve(transport: str) -> None:
    """Run the MCP server."""
    from memory_mcp.codebase.index.pool import ParserPool

    # Importing the SDK takes about a second, so a parser and the model get ready meanwhile.
    # Nothing that is imported is garbage, and looking for some would take a fifth longer.
    gc.disable()
    settings = load_settings()
    pool = ParserPool(settings.index_file_concurrency)
    pool.warm_up()

    from memory_mcp.actions.home import Home

    with Home(settings, pool=pool) as home:
        home.embeddings.embedder.warm_up()

        import anyio

        from memory_mcp.tools.server import create_server
        from memory_mcp.tools.stdio import serve_stdio

        gc.freeze()
        gc.set_threshold(50_000)
        gc.enable()
        anyio.run(serve_stdio, create_server(home))


COMMANDS = [serve]
