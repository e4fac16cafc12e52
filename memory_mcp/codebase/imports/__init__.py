"""Where an import leads: one small rule for each family of languages, and what they share."""
