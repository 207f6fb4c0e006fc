"""Whether two aligned series are one, up to scale, offset, rounding and some replaced values."""

from typing import NamedTuple

import numpy as np

FEWEST_CHANGES = 12
_TOLERANCE = 0.005  # Of a typical change, beside what rounding explains.
_EVIDENCE_BITS = 48
_MOST_OF_IT = 0.8
_NEAR, _NEAR_AGREEING, _NEAR_BEFORE = 16, 10, 3
_PAIRS = np.triu_indices(_NEAR, 1)
_MISMATCH = 0.4  # What a change that differs costs a stretch, where one that agrees gains 1.
_REFITS = 3
_FEW_LEVELS = 6


class Agreement(NamedTuple):
    """In the `runs`, y = scale * x + offset."""

    scale: float
    offset: float
    runs: list[range]


def agreement(y: np.ndarray, x: np.ndarray, seed: int) -> Agreement | None:
    """The stretch that the two share, if it is no accident. It is sought from the place `seed`."""
    places = np.flatnonzero(np.isfinite(y) & np.isfinite(x))
    ys, xs = y[places].astype(float), x[places].astype(float)
    if not (fitted := _fit(ys, xs, int(places.searchsorted(seed)))):
        return None
    scale, errors, rounding, slack = fitted
    allowed = rounding + slack
    agrees = errors <= allowed
    # Where neither moves, as in the zeros of intermittent demand, there is nothing to agree on.
    moved = np.abs([np.diff(ys), scale * np.diff(xs)]) > allowed
    held = agrees[1:] & agrees[:-1]
    shared = moved.all(axis=0) & held
    moves = shared | (moved.any(axis=0) & ~held)
    start, stop = _best_stretch(np.where(shared, 1, -_MISMATCH * moves))
    moves, shared = moves[start:stop], shared[start:stop]
    if shared.sum() < FEWEST_CHANGES:
        return None
    resolution = max(8 * errors[start:stop][shared].mean(), 3 * rounding, slack / 5)
    span, share = slice(places[start], places[stop] + 1), shared.sum() / moves.sum()
    # A part that agrees only roughly had many more ways to do so by chance.
    sure = stop - start >= _MOST_OF_IT * len(ys) or (share == 1 and rounding <= slack)
    for values in (y[span].astype(float), scale * x[span].astype(float)):
        if _evidence(values, resolution, share, int(moves.sum())) < _EVIDENCE_BITS * (
            1 if sure else 2
        ):
            return None
    agrees[:start] = agrees[stop + 1 :] = False
    edges = np.flatnonzero(np.diff(agrees, prepend=False, append=False)).reshape(-1, 2)
    runs = [range(first, last + 1) for first, last in places[edges - [0, 1]].tolist()]
    ys, xs = ys[agrees], xs[agrees]
    scale, offset = _line(ys, xs)
    if abs(offset) <= 2e-7 * np.abs(ys).max() + np.abs(ys - scale * xs - offset).max():
        offset = 0.0
    return Agreement(scale, offset, runs)


def _fit(y: np.ndarray, x: np.ndarray, seed: int) -> tuple[float, np.ndarray, float, float] | None:
    """The scale, each point's error, the error that rounding explains, and a little slack."""
    moving = np.flatnonzero((y[1:] != y[:-1]) | (x[1:] != x[:-1]))
    if len(moving) < _NEAR - 1:
        return None
    moving = np.append(moving, moving[-1] + 1)
    first = min(max(0, int(moving.searchsorted(seed)) - _NEAR_BEFORE), len(moving) - _NEAR)
    ys, xs = y[moving[first : first + _NEAR]], x[moving[first : first + _NEAR]]
    # Of the lines through two of these points, that which most of the others are closest to.
    rises, runs = ys[_PAIRS[0]] - ys[_PAIRS[1]], xs[_PAIRS[0]] - xs[_PAIRS[1]]
    if not len(usable := np.flatnonzero((rises != 0) & (runs != 0))):
        return None
    scales, through = rises[usable] / runs[usable], _PAIRS[0][usable]
    misses = np.abs(ys - ys[through, None] - scales[:, None] * (xs - xs[through, None]))
    misses.sort()
    best = misses[:, :_NEAR_AGREEING].sum(axis=1).argmin()
    scale, miss = float(scales[best]), misses[best, _NEAR_AGREEING - 1]
    offset = ys[through[best]] - scale * xs[through[best]]
    changes = np.abs(np.diff(ys))
    slack = _TOLERANCE * _middle(changes[changes > 0])
    rounding = 0.55 * max(_step(y), abs(scale) * _step(x))
    if miss > slack + 1.5 * rounding:
        return None
    # A line may pass through a few levels exactly, and miss the others by their rounding.
    rounding = min(rounding, max(6 * miss, rounding / 3 * (len(set(ys)) <= _FEW_LEVELS)))
    errors = np.abs(y - scale * x - offset)
    for _ in range(_REFITS * bool(rounding)):
        close = errors <= 1.5 * (rounding + slack)
        if close.sum() < FEWEST_CHANGES or not np.ptp(x[close]):
            return None
        scale, offset = _line(y[close], x[close])
        errors = np.abs(y - scale * x - offset)
    return scale, errors, rounding, slack


def _step(values: np.ndarray) -> float:
    """The usual distance between neighbouring levels: no less than what they were rounded to."""
    distances = np.diff(np.sort(values))
    return _middle(distances[distances > 0])


def _middle(values: np.ndarray) -> float:
    return float(np.partition(values, (len(values) - 1) // 2)[(len(values) - 1) // 2])


def _line(y: np.ndarray, x: np.ndarray) -> tuple[float, float]:
    middle_y, middle_x = y.mean(), x.mean()
    centred = x - middle_x
    scale = centred @ (y - middle_y) / (centred @ centred)
    return float(scale), float(middle_y - scale * middle_x)


def _best_stretch(gains: np.ndarray) -> tuple[int, int]:
    """The start and stop of the longest stretch that has the greatest sum."""
    totals = np.append(0, gains.cumsum())
    stop = len(gains) - int((totals - np.minimum.accumulate(totals))[::-1].argmax())
    return int(totals[: stop + 1].argmin()), stop


def _evidence(values: np.ndarray, resolution: float, share: float, compared: int) -> float:
    """Roughly the bits that a stretch holds at this resolution, if a `share` of the `compared`
    changes agree.

    Unrelated series share straight lines, short cycles and loosely alike smooth curves. So it is
    the bends that count, and a pattern of three of them counts once.
    """
    places = np.flatnonzero(np.isfinite(values))
    steps = np.diff(values[places]) / np.diff(places)
    moving = np.flatnonzero(np.abs(steps) > resolution / 8)
    if len(moving) < FEWEST_CHANGES:
        return 0.0
    bends = np.round(np.diff(steps[moving]) / resolution)
    _, tokens, counts = np.unique(
        bends + 1j * np.diff(moving), return_inverse=True, return_counts=True
    )
    patterns = (tokens[2:] * len(counts) + tokens[1:-1]) * float(len(counts)) + tokens[:-2]
    # Saying which changes agree takes bits too.
    bits = share * _entropy(counts / len(tokens)) - _entropy(np.array([share, 1 - share]))
    return bits * min(len(np.unique(patterns)), compared)


def _entropy(shares: np.ndarray) -> float:
    shares = shares[shares > 0]
    return float(-shares @ np.log2(shares))
