"""From the text of one file to the facts about it."""
