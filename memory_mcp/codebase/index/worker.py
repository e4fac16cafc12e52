"""A parser process. It answers batches of files until its input closes, so it cannot outlive its parent."""

import faulthandler
import gc
import os
import pickle
import signal
import sys
import traceback

from memory_mcp.codebase.index.parse import Blob, parse
from memory_mcp.codebase.tree.content import read_bytes
from memory_mcp.codebase.tree.scan import content_key

# A batch is small, so this is ample even on a busy machine.
BATCH_SECONDS = 30


def parse_file(path: str, language: str) -> Blob | None:
    try:
        data = read_bytes(path)
    except OSError:
        return None
    # The key is that of the bytes read now, in case the file has changed since it was scanned.
    key = content_key(data, language)
    try:
        return parse(key, data, language)
    except Exception:  # noqa: BLE001 - a fault in one file must not cost the others.
        print(f"memory-mcp: could not parse {path}\n{traceback.format_exc()}", file=sys.stderr)
        return Blob(key, skipped="parser_failed")


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    # Pay for the slow imports before there is work to wait for.
    parse(b"", b"ready", "text")
    gc.freeze()
    gc.set_threshold(100_000)
    answer: list[Blob | None] = []
    try:
        while True:
            pickle.dump(answer, sys.stdout.buffer)
            sys.stdout.buffer.flush()
            faulthandler.cancel_dump_traceback_later()
            batch = pickle.load(sys.stdin.buffer)
            # Only a watchdog outside the interpreter can end a hang in native code.
            faulthandler.dump_traceback_later(BATCH_SECONDS, exit=True)
            answer = [parse_file(path, language) for path, language in batch]
    except (EOFError, BrokenPipeError, pickle.UnpicklingError):
        os._exit(0)


if __name__ == "__main__":
    main()
