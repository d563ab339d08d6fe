"""One-off labels in a very wide range of words and arrangements, for the text branch."""
