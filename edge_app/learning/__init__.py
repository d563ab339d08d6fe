"""Learning from a station's own cartons: confirmed crops, and the replay of candidates."""
