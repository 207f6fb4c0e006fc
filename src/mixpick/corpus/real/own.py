"""A user's file as the source `real`."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from mixpick.corpus.real import stretches
from mixpick.corpus.real.assembly import assemble
from mixpick.corpus.real.planning import FORMAT_VERSION, Request
from mixpick.corpus.real.samples import BLOCK_ROWS, Records, record_type, write_sample
from mixpick.corpus.real.stretches import SHORTEST_SERIES, Piece, Stretches
from mixpick.errors import MixpickError
from mixpick.files import PathLike, write_json
from mixpick.logs import logger
from mixpick.series.reading import read_series
from mixpick.series.settings import DOMAIN, ReadingOptions

VERSION = 1


def sample_own(
    path: Path,
    options: ReadingOptions,
    request: Request,
    cut: Mapping[str, int],
    shard_windows: int,
    shards: Sequence[PathLike],
    audit: PathLike,
    provenance: PathLike,
) -> None:
    """`cut` has the points that are kept of each series that a benchmark tests on."""
    data = read_series(path, options)
    series = {name: values[: cut.get(name)] for name, values in data.series.items()}
    ended = sum(len(series[name]) < len(values) for name, values in data.series.items())
    pieces = list(stretches.pieces_of(series))
    if not pieces:
        raise MixpickError(
            f"no series in {path} has the {SHORTEST_SERIES} values that a window needs"
            + f", once {ended:,} of them end before the benchmark's test period" * bool(ended)
        )
    chosen, overlapping = _choose(path, pieces, request)
    used = {piece.name for piece in pieces}
    too_short = [name for name in series if name not in used]
    different = np.unique(np.stack(chosen), axis=1).shape[1]
    counts = {
        "series": len(series),
        "series_too_short": too_short,
        "series_ended_before_tests": ended,
        "points_used": sum(len(piece.values) for piece in pieces),
        "different_windows": different,
    }
    notes = [
        f"The real windows come from {counts['points_used']:,} points in {len(used):,} of the "
        f"{len(series):,} series of {path.name}.",
        f"Left out for having fewer than {SHORTEST_SERIES} values: {len(too_short):,} series, "
        f"such as {next(iter(too_short), '')!r}." * bool(too_short),
        f"The benchmark holds {ended:,} of them, which end before its test period." * bool(ended),
        f"Only {different:,} of the {request.windows:,} windows differ, and the rest repeat them."
        * (different < request.windows),
    ]
    notes = list(filter(None, notes))
    (logger.warning if too_short or different < request.windows else logger.info)(" ".join(notes))
    entry = {"freq": data.freq, "domain": DOMAIN, "simulated": False, "windows": request.windows}
    plan = {
        "format": FORMAT_VERSION,
        "origin": path.name,
        "commit": None,
        "length": request.length,
        "seed": request.seed,
        "overlapping": overlapping,
        "left_out": [],
        "too_short": [],
        "own": counts | {"notes": notes},
        "datasets": {path.name: entry | {"files": [path.name], "files_total": 1}},
    }
    # Beside the results, since the sample is as large as the shards.
    Path(audit).parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=".", dir=Path(audit).parent) as scratch:
        write_json(Path(scratch, "plan.json"), plan)
        write_sample(Path(scratch, path.name), _blocks(pieces, chosen, request.length))
        assemble(Path(scratch, "plan.json"), scratch, shard_windows, shards, audit, provenance)


def _choose(path: Path, pieces: Sequence[Piece], request: Request) -> tuple[Stretches, bool]:
    """The windows, and whether they may overlap."""
    sizes = np.array([len(piece.values) for piece in pieces])
    random = np.random.default_rng([request.seed, 1])  # The seed alone shuffles the shards.
    supply = int(stretches.separate_supply(sizes, request.length).sum())
    if supply >= request.windows:
        return stretches.separate(sizes, request.length, request.windows, random), False
    if not request.overlap:
        raise MixpickError(
            f"{path} supplies {supply:,} non-overlapping windows of length {request.length}, but "
            f"the study needs {request.windows:,}: ask for fewer, or set `real.overlap: true`"
        )
    return stretches.overlapping(sizes, request.length, request.windows, random), True


def _blocks(
    pieces: Sequence[Piece], chosen: Stretches, length: int
) -> Iterator[tuple[np.ndarray, Records]]:
    names = np.array([piece.name.encode() for piece in pieces], bytes)
    offsets = np.array([piece.offset for piece in pieces])
    for first in range(0, len(chosen.piece), BLOCK_ROWS):
        block = Stretches(*(field[first : first + BLOCK_ROWS] for field in chosen))
        records = np.zeros(len(block.piece), record_type(names.itemsize))
        records["series"], records["valid_length"] = names[block.piece], block.size
        records["offset"] = offsets[block.piece] + block.start
        yield stretches.read_stretches(pieces, block, length), records
