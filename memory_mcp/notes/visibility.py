"""Which notes a branch sees. Every way of reading notes goes through `VISIBLE`.

Hooks import this module, so it imports next to nothing.
"""

from typing import NamedTuple

from memory_mcp.scopes.model import MAIN, Scope

# The reserved scope of notes that are meant for main and wait to be promoted. No branch sees it.
WAITING = ":waiting"


class View(NamedTuple):
    """The scopes that one call reads. The fields are the named parameters of `VISIBLE`."""

    repository: str
    scope: str
    # MAIN, or the scope again where main is left out.
    main: str = MAIN

    @classmethod
    def of(cls, scope: Scope, include_main: bool = True) -> "View":
        return cls(scope.repository.id, scope.key, MAIN if include_main else scope.key)


def kept(note: str) -> str:
    """Return the condition that a row of `notes` is neither in the trash nor replaced."""
    return f"({note}.trashed IS NULL AND {note}.replaced_by IS NULL)"


def live(note: str) -> str:
    """Return the condition that a row of `notes` is in use in its own scope."""
    return f"({kept(note)} AND NOT {note}.suspect)"


# Conditions on a row of `notes` called `n`. The `+` keeps SQLite from starting with these columns,
# which would scan a whole scope to find a few notes.
IN_VIEW = "(+n.repository = :repository AND +n.scope IN (:scope, :main))"

VISIBLE = f"""(
    {IN_VIEW} AND {live("n")}
    -- A lineage shows its latest revision, the branch's own in a tie, and nothing once main replaced it.
    AND NOT EXISTS (
        SELECT 1 FROM notes AS twin INDEXED BY notes_by_lineage
        WHERE twin.lineage = n.lineage AND twin.number != n.number
        AND twin.repository = :repository AND twin.scope IN (:scope, :main)
        AND CASE
            WHEN twin.scope != n.scope AND twin.scope = :main AND twin.replaced_by IS NOT NULL THEN 1
            ELSE {live("twin")} AND (twin.revised, twin.scope = :scope, twin.number)
                > (n.revised, n.scope = :scope, n.number)
        END
    )
    -- A branch's note hides what it supersedes in main, on that branch alone.
    AND NOT EXISTS (
        SELECT 1 FROM supersessions CROSS JOIN notes AS newer ON newer.number = supersessions.note
        WHERE supersessions.lineage = n.lineage AND n.scope != :scope
        AND newer.repository = :repository AND newer.scope = :scope AND {live("newer")}
    )
)"""

# Add this where the scopes are the best way in, as when listing them.
BY_SCOPE = "(n.repository = :repository AND n.scope IN (:scope, :main))"
