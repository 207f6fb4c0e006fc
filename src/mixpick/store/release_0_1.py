"""What release 0.1.0 left behind: digests of its code in its files, and Snakemake's notes."""

import json
from base64 import urlsafe_b64encode
from functools import cache
from pathlib import Path
from typing import Any

from mixpick.digests import digest
from mixpick.files import read_json
from mixpick.store.code import with_imports

_NOTES = Path(".snakemake")
_LONGEST_NAME = 255


@cache
def released_code() -> dict[str, Any]:
    """The digests that its results carry if its code was not edited."""
    return read_json(Path(__file__).with_name("release_0_1.json"))


def own_code(part: str, module: str) -> str:
    """The digest that it would give to the user's `module` as that is now."""
    theirs = {name: x.whole for name, x in with_imports([module]).items()}
    return digest(theirs | released_code()["own"][part])


def snakemakes_notes(output: Path) -> dict[str, Any] | None:
    """Its `params` and `input_checksums`, if Snakemake saw the job that wrote `output` end."""
    name = urlsafe_b64encode(output.as_posix().encode()).decode()
    if len(name) >= _LONGEST_NAME or (_NOTES / "incomplete" / name).exists():
        return None
    try:
        notes = json.loads((_NOTES / "metadata" / name).read_bytes())
    except (OSError, ValueError):
        return None
    return notes if notes.get("params") else None
