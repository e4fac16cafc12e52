"""The command line."""


def main() -> None:
    # Imported here so that importing this package stays free.
    from memory_mcp.cli.app import app

    app()
