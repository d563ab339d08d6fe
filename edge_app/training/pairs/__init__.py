"""Rendered pairs of a reference and a picture, and the comparison networks that learn from them."""
