"""Where the workflow's own files are: inside an installed wheel, or around a checkout's package."""

from pathlib import Path

_PACKAGE = Path(__file__).parent
PROJECT = _PACKAGE / "project" if (_PACKAGE / "project").is_dir() else _PACKAGE.parents[1]
