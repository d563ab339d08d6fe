"""The traceability database."""
