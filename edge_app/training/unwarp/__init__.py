"""Training the DocUNet in models/unwarper.onnx."""
