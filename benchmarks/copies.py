"""Make a large repository for speed.py from copies of a Python project.

    python benchmarks/copies.py CHECKOUT COUNT NEW_FOLDER

Each file gains a comment, so that no two have the same content and each must be parsed.
"""

import argparse
from pathlib import Path

from speed import git


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    for name, kind in ("checkout", Path), ("count", int), ("folder", Path):
        parser.add_argument(name, type=kind)
    options = parser.parse_args()
    options.folder.mkdir()
    for path in git(options.checkout, "ls-files", "*.py").splitlines():
        source = (options.checkout / path).read_bytes()
        for number in range(options.count):
            copy = options.folder / f"project{number}" / path
            copy.parent.mkdir(parents=True, exist_ok=True)
            copy.write_bytes(source + f"# Copy {number}\n".encode())
    git(options.folder, "init")
    git(options.folder, "add", ".")
    git(options.folder, "-c", "user.name=A", "-c", "user.email=a@example.com", "commit", "-m", "Copies")


if __name__ == "__main__":
    main()
