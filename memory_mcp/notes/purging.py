"""Erasing a note for good: from the database's free pages, its keyword index, its vectors and its backups."""

from sqlite3 import Connection

from memory_mcp.backends.vectors import VectorStore, text_key
from memory_mcp.database import backups
from memory_mcp.notes import store
from memory_mcp.notes.anchors import versions
from memory_mcp.notes.model import Note
from memory_mcp.notes.notebook import Notebook


def purge(notebook: Notebook, note: Note) -> tuple[list[str], list[str]]:
    """Erase a note's whole lineage. Return the ids that are gone, and warnings."""
    with notebook.database.write() as db:
        notes = store.select(db, "lineage = :lineage", lineage=note.lineage)
        ids = [member.id for member in notes]
        earlier = (event.details.get("text") for member in notes for event in store.history(db, member))
        keys = {text_key(text) for text in (*(member.text for member in notes), *earlier) if text}
        _erase(db, ids)
        db.execute("INSERT INTO note_terms (note_terms) VALUES ('optimize')")
        twins = store.select(db, f"text_key IN {store.among('keys')}", keys=store.to_json(list(keys)))
    warnings = [f"{twin.id} has the same text, and is kept. Purge it too if need be." for twin in twins[:10]]
    if not notebook.database.compact():
        warnings.append(
            "Another process is reading the notes, so the text stays in notes.db-wal for a while."
        )
    unused = list(keys - {text_key(twin.text) for twin in twins})
    for path in notebook.vectors.database.path.parent.glob("vectors-*.db"):
        vectors = VectorStore(path)
        vectors.remove(unused)
        vectors.database.close()
    failed = backups.scrub(notebook.settings.home, lambda backup: _erase(backup, ids))
    return ids, warnings + [f"The backup {path} could not be changed. Delete it." for path in failed]


def _erase(db: Connection, ids: list[str]) -> None:
    db.execute(f"DELETE FROM notes WHERE id IN {store.among('ids')}", {"ids": store.to_json(ids)})
    versions.drop_unused_sources(db)
