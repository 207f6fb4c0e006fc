"""The NVIDIA cards of this machine, found without torch and without starting CUDA."""

import os
import re
import subprocess
from itertools import takewhile

_SECONDS_FOR_THE_DRIVER = 60


def visible_cards() -> list[str]:
    """The cards that this process may use, each by its name in `CUDA_VISIBLE_DEVICES`."""
    listed = _listed_cards()
    chosen = os.environ.get("CUDA_VISIBLE_DEVICES")
    if chosen is None or not listed:
        return listed

    def exists(name: str) -> bool:
        return int(name) < len(listed) if name.isdecimal() else name.startswith(("GPU-", "MIG-"))

    # CUDA reads the variable up to the first name that is no card's.
    return list(takewhile(exists, dict.fromkeys(name.strip() for name in chosen.split(","))))


def slurm_gave_a_gpu() -> bool:
    return os.environ.get("SLURM_GPUS_ON_NODE", "0") != "0"


def _listed_cards() -> list[str]:
    try:
        listing = subprocess.run(
            ["nvidia-smi", "-L"], capture_output=True, text=True, timeout=_SECONDS_FOR_THE_DRIVER
        ).stdout
    except (OSError, subprocess.TimeoutExpired):
        return []
    if "version mismatch" in listing:  # The driver of a card was upgraded, with no restart since.
        return ["0"]
    cards = []
    for card in re.split(r"^GPU ", listing, flags=re.MULTILINE)[1:]:
        names = re.findall(r"UUID: ([^\s)]+)", card)
        cards += names[1:] or names  # A card that MIG divides offers only its slices.
    return cards
