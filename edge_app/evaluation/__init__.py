"""Scoring the reader against a dataset."""
