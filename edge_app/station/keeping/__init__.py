"""What becomes of records after the line: the nightly export, purging and forwarding."""
