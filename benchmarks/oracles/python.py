"""Print what jedi makes of the names in some files of a project. benchmarks/calls.py gives the format."""

import ast
import json
import sys
from pathlib import Path

import jedi

DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)


def main(root: Path, files: list[str]) -> None:
    sources = [str(root / "src")] if (root / "src").is_dir() else []
    # The project comes first, in case this environment has a copy of it installed.
    project = jedi.Project(root, sys_path=[str(root), *sources, *(p for p in sys.path if "python3" in p)])
    environment = jedi.InterpreterEnvironment()
    defined = {
        node.name for path in root.rglob("*.py") for node in nodes(path) if isinstance(node, DEFINITIONS)
    }
    for file in files:
        script = jedi.Script(path=root / file, project=project, environment=environment)
        lines, tree = (root / file).read_bytes().splitlines(), nodes(root / file)
        called = {node.func for node in tree if isinstance(node, ast.Call)}
        called |= {d for node in tree if isinstance(node, DEFINITIONS) for d in node.decorator_list}
        for node in tree:
            if isinstance(node, ast.Name | ast.Attribute) and node.end_lineno:
                name = node.id if isinstance(node, ast.Name) else node.attr
                if node in called or name in defined:
                    column = len(lines[node.end_lineno - 1][: node.end_col_offset].decode()) - 1
                    verdict = judge(script, root, node.end_lineno, column, node in called)
                    print(json.dumps({"file": file, "line": node.end_lineno, "name": name, **verdict}))


def nodes(path: Path) -> list[ast.AST]:
    try:
        return list(ast.walk(ast.parse(path.read_bytes())))
    except SyntaxError:
        return []


def judge(script: jedi.Script, root: Path, line: int, column: int, is_call: bool) -> dict[str, object]:
    try:
        found = script.goto(line, column, follow_imports=True)
        is_direct = any(name.type in ("function", "class") for name in found)
        is_variable = any(name.type in ("statement", "param") for name in found)
        values = script.infer(line, column) if is_variable else []
    except Exception:  # noqa: BLE001 - jedi fails in many ways on some code, and then has no opinion.
        return {"targets": None, "required": False}
    if not found or (is_variable and not is_direct and not values):
        return {"targets": None, "required": False}
    inside = [n for n in (*found, *values) if n.module_path and n.module_path.is_relative_to(root)]
    return {
        "targets": [[n.module_path.relative_to(root).as_posix(), n.line, n.name] for n in inside],
        "required": is_call and any(n in inside and n.type in ("function", "class") for n in found),
    }


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.stdin.read().splitlines())
