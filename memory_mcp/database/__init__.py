"""SQLite access, and the one database that holds precious data."""
