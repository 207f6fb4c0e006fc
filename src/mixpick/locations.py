"""Where the workflow's own files are: inside an installed wheel, or around a checkout's package."""

from pathlib import Path

PACKAGE = Path(__file__).parent
PROJECT = PACKAGE / "project" if (PACKAGE / "project").is_dir() else PACKAGE.parents[1]
