"""Which files' imports a change to a checkout can affect."""

from memory_mcp.codebase.imports.layout import folder_of, name_of
from memory_mcp.codebase.imports.modules import Modules
from memory_mcp.codebase.syntax.facts import EVERYTHING, Header, Import

# Past this many new or deleted files, starting afresh is quicker.
_MAX_MOVED = 20


def stale_files(before: Modules, after: Modules) -> set[str] | None:
    """Return the files whose links may differ between two snapshots, or None if any may."""
    old_files, new_files = before.snapshot.files, after.snapshot.files
    moved = [path for path in after.changed if path not in old_files or path not in new_files]
    if len(moved) > _MAX_MOVED or not all(_is_ordinary(path, before, after) for path in moved):
        return None
    stale, names = set(after.changed), set[str]()
    for path in after.changed:
        old, new = (m.header(path) if path in m.snapshot.files else Header() for m in (before, after))
        if path in before.layout.manifests or (path not in moved and old.packages != new.packages):
            return None
        # Their order counts as well: the first import that binds a name is the one followed.
        differing = set(enumerate(old.imports)) ^ set(enumerate(new.imports))
        if _whole(after, path, old.imports) != _whole(after, path, new.imports):
            return None
        names |= set(old.defines.split()) ^ set(new.defines.split())
        names |= _passed_on(after, path, [entry for _, entry in differing])
    for stem in map(_stem, moved):
        names.add(stem)
        spelt = stem.encode(errors="replace")
        for path in (path for path in new_files if spelt in after.snapshot.content(path).header):
            entries = [e for e in after.header(path).imports if stem in e.module or stem == e.name]
            if _whole(after, path, entries):
                return None
            stale.update([path] if entries else [])
            names |= _passed_on(after, path, entries)
    # An import of a whole package leads to the same one whatever names that has.
    return stale | {path for path in _users(after, names) if not after.rule(path).whole_packages}


def _is_ordinary(path: str, before: Modules, after: Modules) -> bool:
    """Say whether a new or deleted file matters only to those that spell its name or one that it defines."""
    stem, home = _stem(path), before if path in before.snapshot.files else after
    if stem in after.landmarks or any(stem in text for text in before.layout.manifests.copy().values()):
        return False
    packages = home.rule(path).packages_of(path)
    return all(
        folder_of(path) in modules.layout.folders and all(map(modules.rule(path).files_in, packages))
        for modules in (before, after)
    )


def _stem(path: str) -> str:
    return name_of(path).partition(".")[0]


def _whole(modules: Modules, path: str, imports: list[Import]) -> list[str]:
    """Return the modules that a file passes on whole."""
    return [e.module for e in imports if e.name == EVERYTHING and modules.rule(path).is_passed_on(e)]


def _passed_on(modules: Modules, path: str, imports: list[Import]) -> set[str]:
    rule = modules.rule(path)
    return {rule.binding(path, entry)[0] for entry in imports if rule.is_passed_on(entry)}


def _users(modules: Modules, names: set[str]) -> set[str]:
    """Return the files that mention some names, or an alias under which one of them travels on."""
    users, pending = set(), list(names)
    for name in pending:
        for path in modules.snapshot.mentioning(name):
            users.add(path)
            aliases = {entry.alias for entry in modules.header(path).imports if entry.name == name}
            pending += aliases - names
            names = names | aliases
    return users
