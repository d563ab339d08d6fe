"""Trains models/identifier.onnx, which tells label types apart by their look."""
