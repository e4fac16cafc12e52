"""The files that one file imports: those it names, and those that define the names which it takes."""

from collections.abc import Iterator

from memory_mcp.codebase.imports.modules import Definition, Modules, Target
from memory_mcp.codebase.imports.rule import Package


def linked_files(modules: Modules, path: str) -> tuple[str, ...]:
    rule = modules.rule(path)
    if not rule.languages:
        return ()
    header, places = modules.header(path), modules.places(path)
    files = set(_used(modules, path)) if header.uses else set()
    for entry in header.imports:
        if (place := places[entry.module]) is None:
            continue
        module, rest = place
        if isinstance(module, Package) and not rest and not entry.name:
            if files.isdisjoint(rule.files_in(module)):
                files.update(rule.stand_in(module))
            continue
        targets = modules.arrive(rule, place, entry.name)
        files.update(_files(modules.chosen(path, targets) if targets[1:] else targets))
        # The file that the import names counts too, unless it is only the way to a submodule.
        if isinstance(module, str) and not rest and not (targets and isinstance(targets[0], str)):
            files.add(module)
    files.discard(path)
    return tuple(sorted(files))


def _used(modules: Modules, path: str) -> Iterator[str]:
    """Yield the files whose names a file uses through a package, its own included."""
    rule, bound = modules.rule(path), modules.names(path, local=True).bound
    sources = modules.open_sources(path)
    tables = [modules.table(rule, source) for source in sources if isinstance(source, Package)]
    heads: dict[str, list[Target]] = {}
    for use in modules.header(path).uses.split():
        head, *rest = use.split(".")
        if head not in heads:
            is_worth_it = rest or head in bound or any(head in table for table in tables)
            if not is_worth_it:
                continue
            heads[head] = modules.visible(path, head) or []
        targets = heads[head]
        for name in rest:
            targets = [found for target in targets for found in modules.member(rule, target, name)]
        yield from _files(modules.chosen(path, targets) if targets[1:] else targets)


def _files(targets: list[Target]) -> list[str]:
    return [t.path if isinstance(t, Definition) else t for t in targets if not isinstance(t, Package)]
