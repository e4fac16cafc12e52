"""The command line."""

import os
import sys


def main() -> None:
    # A hook runs before every prompt, so it goes round click and the other commands.
    if sys.argv[1:2] == ["hook"] and "--help" not in sys.argv and "-h" not in sys.argv:
        from memory_mcp.cli.hooks import run

        run(sys.argv[2:])

    # Or NumPy starts a spinning thread for each core, in this process and in every parser, to no use.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

    from memory_mcp.cli.app import app

    app()
