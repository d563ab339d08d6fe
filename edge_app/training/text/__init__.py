"""Training the tagger of the text branch."""
