"""Which results the authors released, and their download at a pinned commit."""

import shutil
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPException
from pathlib import Path
from typing import NamedTuple
from urllib.error import HTTPError
from urllib.request import urlopen

from mixpick.benchmark.leaderboard import CRPS
from mixpick.errors import MixpickError
from mixpick.files import PathLike, atomic_path
from mixpick.logs import logger
from mixpick.series.hub import BUSY_STATUSES

REPOSITORY = "birla-ai-labs/mix-dont-pick"
COMMIT = "6ba44a7604fb5f73a864ae96eeb2251c5eada870"
URL = f"https://raw.githubusercontent.com/{REPOSITORY}/{COMMIT}/results/tstr"
DOWNLOAD_FOLDER = f"downloads/published/{COMMIT[:7]}"
BASELINE_FILE = "seasonal_naive/all_results.csv"
MODELS = {"moirai": "Moirai-Small", "chronos": "Chronos-T5-Mini"}
_TIMEOUT_SECONDS = 30
_PAUSES, _LONGEST_PAUSE = (1, 4, 15, 60), 300


class Condition(NamedTuple):
    folder: str
    label: str
    seeds: tuple[int, ...]
    generators: tuple[str, ...]
    real_share: float = 0.0
    """As the release's training configurations have it, whatever the label says."""


_ONE, _THREE = (42,), (42, 43, 44)
_SINGLES = (
    Condition("arima", "ARIMA", _ONE, ("arima",)),
    Condition("chaotic", "Chaotic", _ONE, ("chaotic",)),
    Condition("fringe_ets", "ETS", _THREE, ("ets",)),
    Condition("baseline_fbm", "fBm", _THREE, ("fbm",)),
    Condition("garch", "GARCH", _ONE, ("garch",)),
    Condition("kernelsynth", "KernelSynth", _ONE, ("kernelsynth",)),
    Condition("sde", "SDE", _ONE, ("sde",)),
    Condition("stepfunction", "StepFunction", _ONE, ("stepfunction",)),
    Condition("timesynth", "TimeSynth", _ONE, ("timesynth",)),
    Condition("tsi", "TSI", _ONE, ("tsi",)),
    Condition("center_waveform", "Waveform", _THREE, ("waveform",)),
)
_ALL = tuple(single.generators[0] for single in _SINGLES)
CONDITIONS = (
    Condition("real_reference", "Real Ref", _THREE, (), 1.0),
    Condition("mixed_real_7525", "75-25", _THREE, _ALL, 0.25),
    Condition("mixed_real_5050", "50-50", _THREE, _ALL, 0.5),
    Condition("mixed_real_2575", "25-75", _THREE, _ALL, 0.75),
    Condition("mixed_all11", "Mixed11", _THREE, _ALL),
    *_SINGLES,
)


def released_runs() -> Iterator[tuple[str, Condition, int, str]]:
    """The model, condition and seed of each run, and its file below `results/tstr`."""
    for model in MODELS:
        for each in CONDITIONS:
            for seed in each.seeds:
                yield model, each, seed, f"{model}/seed_{seed}/{each.folder}/all_results.csv"


def released_files() -> list[str]:
    return [BASELINE_FILE, *(file for *_, file in released_runs())]


def find_release(folder: PathLike) -> Path | None:
    """The `tstr` folder of the release, given that folder or one of the two above it."""
    candidates = (Path(folder).expanduser() / below for below in ("", "tstr", "results/tstr"))
    return next((path for path in candidates if (path / BASELINE_FILE).is_file()), None)


def require_release(folder: PathLike) -> Path:
    if root := find_release(folder):
        return root
    raise MixpickError(f"{folder} does not hold the authors' results: no tstr/{BASELINE_FILE}")


def released_paths(copy: PathLike | None) -> list[str]:
    """The files of the user's copy, or else of the download. The baseline's comes first."""
    root = require_release(copy) if copy else Path(DOWNLOAD_FOLDER)
    return [str(root / file) for file in released_files()]


def download_release(folder: PathLike, url: str = URL) -> None:
    """Fetch every results file into `folder`, which then stands for `results/tstr`."""
    # Snakemake deletes a failed job's outputs, so files wait here until all have come.
    arrived = Path(folder) / ".arrived"

    def fetch(file: str) -> None:
        if (arrived / file).exists():
            return
        try:
            content = _read_patiently(f"{url}/{file}")
            if CRPS.encode() not in content.partition(b"\n")[0]:
                raise OSError("the reply is not a results file")
        except (OSError, HTTPException) as error:
            raise MixpickError(
                f"cannot download {url}/{file}: {error}. Without a network, set "
                f"analysis.published to a copy of the results folder of {REPOSITORY}"
            ) from error
        with atomic_path(arrived / file) as scratch:
            scratch.write_bytes(content)

    # `map` cancels the files that have not begun as soon as one fails.
    with ThreadPoolExecutor(max_workers=4) as pool:
        list(pool.map(fetch, released_files()))
    shutil.copytree(arrived, folder, dirs_exist_ok=True)
    shutil.rmtree(arrived)


def _read_patiently(url: str) -> bytes:
    """A busy server is asked again, after as long as it says or else after growing pauses."""
    pauses = iter(_PAUSES)
    while True:
        try:
            with urlopen(url, timeout=_TIMEOUT_SECONDS) as response:
                return response.read()
        except HTTPError as error:
            if error.code not in BUSY_STATUSES or (pause := next(pauses, None)) is None:
                raise
            if (asked := error.headers.get("Retry-After", "")).isdecimal():
                pause = min(int(asked), _LONGEST_PAUSE)
            logger.warning("%s: %s. Trying again in %d s", url, error, pause)
            time.sleep(pause)
