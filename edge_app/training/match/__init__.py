"""Training the learned matcher on pairs of a label's print and its row."""
