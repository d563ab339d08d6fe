"""Where the files that ship with Labelgate lie."""

from pathlib import Path

_PACKAGE = Path(__file__).parent
# A wheel carries them inside the package; a checkout has them at its root.
_ROOT = _PACKAGE / "_bundled" if (_PACKAGE / "_bundled").is_dir() else _PACKAGE.parent

MODELS = _ROOT / "models"
CALIBRATION = _ROOT / "calibration"
DEFAULT_CONFIG = _ROOT / "conveyor_config.yaml"
