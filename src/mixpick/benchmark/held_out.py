"""What a prepared benchmark tests on, for the real source to keep clear of."""

from collections.abc import Iterable
from pathlib import Path

from mixpick.benchmark.windows import Windows
from mixpick.corpus.own.leaks import Calendar, HeldOut, Tested
from mixpick.files import PathLike, read_json

CALENDAR = "calendar.json"


def held_out(tasks: Iterable[Windows], folder: PathLike) -> HeldOut:
    """Only the folder of a user's own benchmark has dates."""
    tested = (
        Tested(values, cut)
        for windows in tasks
        for values, cut in zip(windows.series, windows.cuts[:, 0].tolist(), strict=True)
    )
    dates = Path(folder, CALENDAR)
    return HeldOut(tested, Calendar(**read_json(dates)) if dates.exists() else Calendar({}, 0))
