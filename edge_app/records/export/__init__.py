"""Records as files for other systems."""
