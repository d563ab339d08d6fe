"""Running an ONNX model, and finding its weights."""
