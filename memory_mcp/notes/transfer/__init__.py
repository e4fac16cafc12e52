"""Export and import: notes as records, in JSON Lines or in Markdown files."""
