"""Rendered labels, a belt and a PLC, for the demo, tests and training."""
