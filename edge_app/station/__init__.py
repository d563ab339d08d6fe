"""The supervisor, its workers and its state machine."""
