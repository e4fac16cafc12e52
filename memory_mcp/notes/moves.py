"""Moving a scope's notes when a branch is renamed or two repositories are joined. Hooks import this."""

from sqlite3 import Connection

from memory_mcp.notes.visibility import kept, live

# A repository's id, and a scope's key or None for all of its scopes.
Place = tuple[str, str | None]


def move_notes(db: Connection, source: Place, target: Place) -> None:
    """Move notes, with their trash and history, inside the caller's transaction."""
    moved = db.execute(
        """
        UPDATE notes SET repository = ?, scope = coalesce(?, scope)
        WHERE repository = ? AND scope = coalesce(?, scope) RETURNING scope
        """,
        (*target, *source),
    )
    for scope in {scope for (scope,) in moved}:
        settle(db, target[0], scope)


def settle(db: Connection, repository: str, scope: str) -> None:
    """Make one scope of notes that came together: each text and key once, and none beside its successor."""
    together = "+other.repository = n.repository AND +other.scope = n.scope"
    for successor in (
        f"""
        SELECT other.id FROM supersessions CROSS JOIN notes AS other ON other.number = supersessions.note
        WHERE supersessions.lineage = n.lineage AND {together} AND {live("other")}
        AND other.created > n.created
        """,
        f"""
        SELECT other.id FROM notes AS other WHERE other.text_key = n.text_key AND other.text = n.text
        AND {together} AND {kept("other")} AND other.number < n.number ORDER BY other.number
        """,
        f"""
        SELECT other.id FROM notes AS other WHERE other.key = n.key AND {together} AND {live("other")}
        AND (other.created, other.number) > (n.created, n.number) ORDER BY other.created DESC
        """,
    ):
        db.execute(
            f"""
            UPDATE notes AS n SET replaced_by = ({successor})
            WHERE repository = ? AND scope = ? AND {kept("n")} AND EXISTS ({successor})
            """,
            (repository, scope),
        )
