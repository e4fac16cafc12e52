import click

from memory_mcp.cli.output import say
from memory_mcp.settings import load_settings


@click.command()
@click.option(
    "--port", type=click.IntRange(0, 65535), help="Default: 8766, or any free port if that is taken."
)
@click.option("--no-browser", is_flag=True, help="Only print the address.")
def ui(port: int | None, no_browser: bool) -> None:
    """Open the review page: read what your agents believe, and correct it."""
    from memory_mcp.access_token import access_token
    from memory_mcp.ui.server import address, listen, serve

    settings = load_settings()
    token = access_token(settings)
    with listen(port) as listener:
        say(address(listener, token))
        click.echo("The review page is at that address. Press Ctrl+C to stop it.", err=True)
        serve(settings, listener, token, open_browser=not no_browser)


COMMANDS = [ui]
