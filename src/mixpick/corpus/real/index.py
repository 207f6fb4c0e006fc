"""The index of a pool: the size of each data set, measured or read from the authors' table."""

from collections.abc import Mapping
from http.client import HTTPException
from pathlib import Path
from urllib.request import urlopen

import numpy as np

from mixpick.corpus.real.allocation import DatasetSize
from mixpick.corpus.real.pools import is_url, read_index_rows
from mixpick.digests import digest
from mixpick.errors import MixpickError
from mixpick.files import atomic_path
from mixpick.series.frequency import parse_frequency
from mixpick.series.gluonts_folders import open_dataset
from mixpick.series.hub import DOWNLOADS

_PROBED_ROWS = 20


def measure(folder: Path, domain: str) -> DatasetSize:
    """Estimate the size from evenly spaced rows, as the authors did: the allocation is theirs."""
    by_file = [(file.frequency, file.lengths) for file in open_dataset(folder)]
    lengths = np.concatenate([file_lengths for _, file_lengths in by_file])
    rows, probes = len(lengths), min(_PROBED_ROWS, len(lengths))
    mean = float(lengths[np.arange(probes) * (rows - 1) // max(1, probes - 1)].mean())
    freq = str(by_file[0][0])
    return DatasetSize(folder.name, freq, domain, rows, round(mean, 1), int(rows * mean))


def read_index(location: str, domains: Mapping[str, str]) -> list[DatasetSize]:
    """The data sets named in `domains`, from a table in the authors' format at a path or URL."""
    path = _download(location) if is_url(location) else Path(location).expanduser()
    rows = read_index_rows(path)
    sizes = []
    for name, domain in domains.items():
        if name not in rows:
            raise MixpickError(f"the index {location} does not list the data set {name}")
        row = rows[name]
        try:
            freq = str(parse_frequency(row["freq"]))
            numbers = int(row["n_series"]), float(row["mean_series_len"]), int(row["total_obs"])
            if not all(0 < number < np.inf for number in numbers):
                raise ValueError(f"sizes must be positive, got {numbers}")
        except ValueError as error:
            raise MixpickError(f"the index {location}, data set {name}: {error}") from None
        sizes.append(DatasetSize(name, freq, domain, *numbers))
    return sizes


def _download(url: str) -> Path:
    path = DOWNLOADS / f"pretrain-index-{digest(url)}.csv"
    if not path.exists():
        try:
            with urlopen(url, timeout=60) as response, atomic_path(path) as scratch:
                scratch.write_bytes(response.read())
                read_index_rows(scratch)  # Never keep a proxy's error page.
        except (OSError, HTTPException, MixpickError) as error:
            raise MixpickError(
                f"cannot download the index {url}: {error}. "
                "Fetch it another way, and name the file as real.index."
            ) from error
    return path
