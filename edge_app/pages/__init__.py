"""Web pages of one file, which need no script and no network."""
