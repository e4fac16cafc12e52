"""Raw material for notes: transcripts, dropped documents and memory files. The agent does the distilling."""
