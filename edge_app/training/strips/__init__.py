"""Synthetic strips of one value each, on which the damage network is trained."""
