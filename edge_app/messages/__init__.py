"""What the station says to people, and its catalogs of translations."""
