"""What a client shows its model about this server. The first 512 characters must stand alone."""

INSTRUCTIONS = """\
Code search and lasting notes for this repository. Pass the absolute path of your working folder as `repo`.
Call search_code before grep or reading whole files: it answers with file, symbol and lines.
Call search_memory when you start a task, and ingest_note when you learn something that the next
conversation would need. Notes belong to the current branch; main changes only by promote_to_main.
"""
