"""Trains the networks in models/. No other package imports torch."""
