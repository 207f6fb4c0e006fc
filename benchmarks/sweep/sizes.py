"""The sweep's inputs. No size here is one that the code or a shipped study was tuned on."""

from typing import NamedTuple


class Size(NamedTuple):
    windows: int
    """Of each generator, and of the user's file."""
    length: int
    series: int
    """In the user's CSV, of `points` quarter-hours each."""
    points: int
    steps: int
    mixtures: int
    """Beside the eleven generators. Each has `seeds` runs."""
    seeds: int


SIZES = {
    "least": Size(windows=20, length=200, series=2, points=300, steps=2, mixtures=0, seeds=1),
    "small": Size(windows=2000, length=300, series=40, points=700, steps=20, mixtures=3, seeds=2),
    "large": Size(
        windows=6000, length=3000, series=1000, points=1100, steps=150, mixtures=40, seeds=5
    ),
}
HORIZON = 20
NETWORKS = {
    "chronos": {
        "width": 48,
        "depth": 2,
        "heads": 4,
        "head_width": 12,
        "feed_forward": 96,
        "vocabulary": 512,
        "context": 160,
        "horizon": HORIZON,
    },
    "moirai": {"width": 192, "depth": 3, "patch_sizes": [16, 32]},
    "scout": {"periods": 2, "width": 48, "depth": 2, "heads": 3, "patch": 20},
}
FORECASTS = {"chronos": {"samples": 10}, "moirai": {"context": 200, "patch_size": 16}, "scout": {}}


def training(model: str, size: Size) -> dict:
    budget = {"steps": size.steps, "warmup_steps": 1, "batch": 24}
    return budget | ({"patch_sizes": [16, 32], "longest_crop": 200} if model == "moirai" else {})
