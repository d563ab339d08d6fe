"""Plain types that every other package shares."""
