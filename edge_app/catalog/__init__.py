"""The plant's table of products or orders, and finding a label's row in it."""
