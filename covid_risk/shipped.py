"""Where the shipped configuration and models are: in the wheel's package, or a checkout's root."""

from pathlib import Path

_PACKAGE = Path(__file__).parent
_ROOT = _PACKAGE if (_PACKAGE / "config").is_dir() else _PACKAGE.parent

CONFIG = _ROOT / "config"
MODELS = _ROOT / "models"
