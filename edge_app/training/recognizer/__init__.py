"""Adapting the last layers of the recogniser to a plant's own print."""
