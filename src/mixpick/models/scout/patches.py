"""Series as tokens. Each token is scaled by its own past alone, in float64."""

from typing import NamedTuple

import numpy as np
import torch
from numpy.lib.stride_tricks import sliding_window_view

from mixpick.models.scout.settings import ScoutNetwork

SUMMARIES = 4
_SHARE_OF_ALL_PAST = 0.1  # Of a token's variance, so that a flat stretch still has a scale.
_LARGEST = 1e6


class Tokens(NamedTuple):
    inputs: torch.Tensor
    """(series, tokens, inputs): scaled points, which of them were observed, and summaries."""
    centre: np.ndarray
    """(series, tokens, 1), in the series' units."""
    scale: np.ndarray
    """Likewise. It is zero until two different values have been seen."""


def input_size(settings: ScoutNetwork) -> int:
    return 2 * settings.patch * settings.patches_read + SUMMARIES


def squash(deviations: np.ndarray, scale: np.ndarray) -> torch.Tensor:
    """asinh(deviations / scale) as float32, and zero where there is no scale."""
    ratios = (deviations / np.where(scale > 0, scale, np.inf)).clip(-_LARGEST, _LARGEST)
    return torch.from_numpy(np.arcsinh(ratios.astype(np.float32)))


def tokenise(rows: np.ndarray, settings: ScoutNetwork) -> Tokens:
    """`rows` is float64 of shape (series, whole patches), with NaN for all that is not known."""
    count, patch = len(rows), settings.patch
    series = np.arange(count)[:, None]
    seen = ~np.isnan(rows)
    # Measured from the first value, a high level costs the sums of squares no precision.
    first = np.nan_to_num(rows[series, seen.argmax(axis=1)[:, None]])
    values = np.where(seen, rows - first, 0)

    def read(points: np.ndarray) -> np.ndarray:
        padded = np.pad(points, ((0, 0), (patch * (settings.patches_read - 1), 0)))
        return sliding_window_view(padded, patch * settings.patches_read, axis=1)[:, ::patch]

    def by_patch(points: np.ndarray) -> np.ndarray:
        return points.reshape(count, -1, patch).sum(axis=2, keepdims=True)

    in_patch = by_patch(seen)
    so_far = np.maximum(in_patch.cumsum(axis=1), 1)
    past_mean = by_patch(values).cumsum(axis=1) / so_far
    past_variance = np.maximum(by_patch(values**2).cumsum(axis=1) / so_far - past_mean**2, 0)

    # An empty token keeps the scaling of the last one that saw anything.
    places = np.arange(in_patch.shape[1])
    source = series, np.maximum.accumulate(places * (in_patch[..., 0] > 0), axis=1)
    points, known = read(values), read(seen)
    in_view = np.maximum(known.sum(axis=2, keepdims=True), 1)
    centre = (points.sum(axis=2, keepdims=True) / in_view)[source]
    deviations = (points - centre) * known
    variance = (np.vecdot(deviations, deviations)[..., None] / in_view)[source]
    scale = np.sqrt(variance + _SHARE_OF_ALL_PAST * past_variance)

    moved = np.diff(centre, axis=1, prepend=centre[:, :1])
    summaries = np.concatenate([past_mean - centre, np.sqrt(past_variance), moved], axis=2)
    inputs = (
        squash(deviations, scale),
        torch.from_numpy(known.astype(np.float32) - 1),
        squash(summaries, scale),
        torch.from_numpy(np.log(so_far, dtype=np.float32) / 4 - 1),
    )
    return Tokens(torch.cat(inputs, dim=2), centre + first[..., None], scale)
