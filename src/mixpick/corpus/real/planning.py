"""The plan of a real reference: how many windows each data set gives, and from which files."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from mixpick.corpus.real.allocation import DatasetSize, allocate
from mixpick.corpus.real.budget import choose_files
from mixpick.corpus.real.index import measure, read_index
from mixpick.corpus.real.pools import PRETRAIN_REPOSITORY, catalogue
from mixpick.errors import MixpickError
from mixpick.files import PathLike, write_json
from mixpick.logs import logger, progress
from mixpick.series.gluonts_folders import data_files
from mixpick.series.hub import pin

VERSION = 1
FORMAT_VERSION = 1


@dataclass(frozen=True)
class Request:
    """What a study asks of a pool."""

    origin: str
    datasets: Mapping[str, str | None]
    """The domain of each data set to use."""
    windows: int
    length: int
    seed: int
    floor: float
    overlap: bool

    def domains(self) -> dict[str, str]:
        if not self.datasets:
            raise MixpickError("the real pool holds no data set that is not excluded")
        if unlabelled := [name for name, domain in self.datasets.items() if not domain]:
            raise MixpickError(
                f"no domain is known for the data sets {', '.join(unlabelled)}: "
                "give one under real.domains, or list them in real.exclude"
            )
        return {name: str(domain) for name, domain in self.datasets.items()}


def plan_local(request: Request, copy: Path, path: PathLike) -> None:
    """Plan to read the data sets in the folder `copy` whole."""
    if not copy.is_dir():
        raise MixpickError(f"real.path names {copy}, which is not a folder")
    index = []
    with progress("measuring the real pool", len(request.datasets), "data sets") as meter:
        for name, domain in request.domains().items():
            index.append(measure(copy / name, domain))
            meter.update()
    plan = _allocate(request, index)
    for name, entry in plan["datasets"].items():
        files = [file.relative_to(copy) for file in data_files(copy / name)]
        entry["files"] = {file.as_posix(): (copy / file).stat().st_size for file in files}
        entry["files_total"] = len(files)
    if request.origin != "embedded" and (
        absent := sum(not (copy / name).is_dir() for name in plan["left_out"])
    ):
        logger.warning("%s lacks %d of GiftEvalPretrain's data sets: see the audit", copy, absent)
    write_json(path, plan)


def plan_download(
    request: Request, revision: str, index: str, download_gb: float, path: PathLike
) -> None:
    """Plan to stream at most `download_gb` from the hub, by the sizes in `index`."""
    plan = _allocate(request, read_index(index, request.domains()))
    snapshot = pin(PRETRAIN_REPOSITORY, revision)
    entries = plan["datasets"]
    files = {name: snapshot.arrow_files(name) for name in entries}
    chosen = choose_files(
        {name: [snapshot.sizes[file] for file in files[name]] for name in entries},
        {name: entry["windows"] for name, entry in entries.items()},
        {name: entry["supply"] for name, entry in entries.items()},
        download_gb * 1e9,
        request.seed,
    )
    for name, entry in entries.items():
        paths = [files[name][place] for place in chosen[name]]
        entry["files"] = {file: snapshot.sizes[file] for file in paths}
        entry["files_total"] = len(files[name])
    size = sum(sum(entry["files"].values()) for entry in entries.values())
    logger.info("the plan downloads %.1f GB of %d data sets", size / 1e9, len(entries))
    write_json(path, plan | {"commit": snapshot.commit})


def _allocate(request: Request, index: Sequence[DatasetSize]) -> dict[str, Any]:
    """The plan without its files."""
    total, length = request.windows, request.length
    overlapping = request.overlap and sum(each.supply(length) for each in index) < total
    supply = {each.name: each.supply(length, overlapping) for each in index}
    if (available := sum(supply.values())) < total:
        kind = "different" if overlapping else "non-overlapping"
        remedy = "" if overlapping else ", or set `real.overlap: true`"
        raise MixpickError(
            f"the real pool supplies {available:,} {kind} windows of length {length}, but the "
            f"study needs {total:,}: ask for fewer or shorter windows{remedy}"
        )
    counts = allocate(index, supply, total, request.floor * total)
    known = catalogue(request.origin)
    entries = {
        each.name: {
            **asdict(each),
            "simulated": bool(known.get(each.name, {}).get("simulated")),
            "windows": counts[each.name],
            "supply": supply[each.name],
            "windows_per_series": 0 if overlapping else each.windows_per_series(length),
        }
        for each in index
        if each.name in counts
    }
    return {
        "format": FORMAT_VERSION,
        "origin": request.origin,
        "commit": None,
        "length": length,
        "seed": request.seed,
        "overlapping": overlapping,
        "left_out": sorted(known.keys() - request.datasets.keys()),
        "too_short": [name for name in supply if not supply[name]],
        "datasets": entries,
    }
