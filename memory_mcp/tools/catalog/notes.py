"""The tools for notes."""

from memory_mcp.actions.briefing import get_briefing
from memory_mcp.actions.notes import forget_note, ingest_note
from memory_mcp.actions.recall import search_memory
from memory_mcp.actions.review import review_notes
from memory_mcp.actions.revisions import update_note
from memory_mcp.actions.upkeep import list_stale_scopes, promote_to_main, prune_scope
from memory_mcp.tools.tool import Tool

_NOTE_ID = "The note's id."

TOOLS = [
    Tool(
        ingest_note,
        "Save one thing worth knowing in a later conversation: a decision and its reason, a gotcha, a "
        "convention, a procedure. Only this branch sees it until it is promoted. If the reply's `similar` "
        "has notes that it outdates, supersede them.",
        {
            "text": "One self-contained fact. Name the files and symbols it is about.",
            "branch": "Default: the branch checked out. Needed to write to main, or if repo is a name.",
            "source": "Who says so, e.g. claude, codex, user.",
            "session_id": "This conversation's id.",
            "kind": "decision, gotcha, convention, procedure, person, ...",
            "key": "A stable name. Replaces the note that has it. `handoff`: where work stands.",
            "tags": "Labels to filter by.",
            "metadata": "Any JSON to keep with it.",
            "anchors": "Files or symbols it is about, besides those the text names.",
            "links": "To other notes, by id or key. Default type RELATES_TO; strength 0 to 1.",
            "supersedes": "Ids of notes that this one replaces.",
        },
        effect="adds",
    ),
    Tool(
        search_memory,
        "Recall notes of this branch and main, by words and meaning, with linked notes. Call it before "
        "deciding or debugging something that may have come up before.",
        {
            "repo": "Absolute path inside the working tree (best), a name, or * for all mains.",
            "query": "Plain words. Without it: newest first.",
            "include_main": "Default true.",
            "limit": "Default 10, at most 100.",
            "hops": "Links to follow, 0 to 2. Default 2.",
            "tags": "Only notes with all of these.",
            "kind": "Only this kind.",
            "path": "Only notes on this file, folder or symbol.",
            "key": "Only the note with this key.",
            "id": "One note whole, with its history and what changed in its code.",
            "cursor": "From the last reply, for the next page.",
        },
    ),
    Tool(
        update_note,
        "Edit, confirm, doubt, move or restore a note. History is kept. Confirming accepts today's code.",
        {
            "note_id": _NOTE_ID,
            "branch": "Must name main to alter a note of main, except to confirm it.",
            "text": "New text.",
            "kind": "Empty removes it.",
            "key": "Empty removes it.",
            "tags": "Replaces them.",
            "metadata": "Replaces it.",
            "anchors": "Replaces them.",
            "links": "To add. Strength 0 removes one.",
            "supersedes": "Ids of notes that this one replaces.",
            "verdict": "Whether it still holds.",
            "move_to": "A branch, not main.",
            "restore": "Undo forgetting or superseding.",
        },
        effect="adds",
    ),
    Tool(
        forget_note,
        "Move a wrong or useless note to the trash, for 30 days.",
        {"note_id": _NOTE_ID, "branch": "Must name main to forget a note of main."},
        effect="removes",
    ),
    Tool(
        promote_to_main,
        "Copy a branch's note to main, which every branch reads. For what stays true after the merge.",
        {"note_id": _NOTE_ID},
        effect="adds",
    ),
    Tool(
        get_briefing,
        "What to know on starting work here: the hand-off, main's key notes, this branch's latest, notes on "
        "the files it changes, and ended branches to review. Call it first.",
        {},
    ),
    Tool(
        review_notes,
        "Count notes and list those needing a decision: to promote from merged or deleted branches, on "
        "changed code, duplicate, conflicting, suspect, fading, and clusters on one entity.",
        {},
    ),
    Tool(
        list_stale_scopes,
        "List branches whose notes have not been written to lately, and whether each was merged.",
        {"all": "Also list active branches."},
    ),
    Tool(
        prune_scope,
        "Move all of a branch's notes to the trash, for 30 days. Promote what should last first. Never main.",
        {
            "branch": "The branch to prune.",
            "confirm": "Without it, only shows what would go.",
            "force": "Needed if the branch is still active.",
        },
        effect="removes",
    ),
]
