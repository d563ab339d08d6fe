"""For bundle.sh: copy_weights.py TO [FROM] lays the OCR weights out as a station finds them."""

import shutil
import sys
from pathlib import Path

from edge_app.engines.weights import find_weights
from edge_app.errors import UserError

target, *source = map(Path, sys.argv[1:])
try:
    weights = find_weights(source[0] if source else None)
except UserError as error:
    sys.exit(f"Error: {error}")
for name, model in (("det", weights.detector), ("rec", weights.recognizer)):
    (target / name).mkdir(parents=True)
    shutil.copyfile(model, target / name / "inference.onnx")
    if (description := model.with_name("inference.yml")).exists():
        shutil.copyfile(description, target / name / description.name)
(target / "NOTICE").write_text("PP-OCRv6, copyright Baidu, under the Apache License 2.0.\n")
