"""Crops of series, laid out as rows of tokens with next to no padding."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from numpy.lib.stride_tricks import sliding_window_view
from torch import Tensor


class Crops(NamedTuple):
    """Where crops lie in a flat array of values. Each field has one entry for each crop."""

    start: np.ndarray
    patch_size: np.ndarray
    context_tokens: np.ndarray
    predicted_tokens: np.ndarray
    origin: np.ndarray
    """The token from which positions count. Those before it share position 0."""

    def select(self, which: np.ndarray) -> "Crops":
        return Crops(*(field[which] for field in self))


class Patches(NamedTuple):
    values: Tensor
    """Unscaled, of shape (tokens, patch size), with NaN where nothing was observed."""
    crop: Tensor
    """The crop that each token belongs to."""
    slot: Tensor
    """Each token's place in the flattened rows."""


class Rows(NamedTuple):
    """A batch. `context` and `predicted` hold one entry for each patch size that is in use."""

    owner: Tensor
    """The crop in each slot, or -1, of shape (rows, width). Attention stays within a crop."""
    position: Tensor
    context: tuple[Patches, ...]
    predicted: tuple[Patches, ...]
    weight: Tensor
    """Each crop's weight in the loss."""


def pack(sizes: np.ndarray, width: int) -> np.ndarray:
    """First-fit, longest first: each item's first slot in rows of `width` laid end to end.

    >>> pack(np.array([2, 3, 1, 2]), 4)
    array([4, 0, 3, 6])
    """
    room = np.full(len(sizes), width)
    slots = np.empty_like(sizes)
    for size in np.flatnonzero(np.bincount(sizes))[::-1]:
        items = np.flatnonzero(sizes == size)
        rank = np.arange(len(items))
        places = room // size
        filled = places.cumsum()
        row = filled.searchsorted(rank, side="right")
        slots[items] = (row + 1) * width - room[row] + (rank - filled[row] + places[row]) * size
        room -= np.bincount(row, minlength=len(room)) * size
    return slots


def lay_out(
    values: np.ndarray, crops: Crops, patch_sizes: Sequence[int], width: int, weight: float = 1.0
) -> Rows:
    """Gather the crops' patches from `values`, and give each a slot in rows of `width` tokens."""
    tokens = crops.context_tokens + crops.predicted_tokens
    crop = np.repeat(np.arange(len(tokens)), tokens)
    index = np.arange(len(crop)) - (tokens.cumsum() - tokens)[crop]
    slot = pack(tokens, width)[crop] + index
    owner = np.full((slot.max() // width + 1, width), -1)
    position = np.zeros_like(owner)
    owner.ravel()[slot] = crop
    position.ravel()[slot] = np.maximum(index - crops.origin[crop], 0)
    size_of_token = crops.patch_size[crop]
    start = crops.start[crop] + index * size_of_token
    in_context = index < crops.context_tokens[crop]

    def patches(size: int, wanted: np.ndarray) -> Patches:
        chosen = np.flatnonzero(wanted & (size_of_token == size))
        fields = sliding_window_view(values, size)[start[chosen]], crop[chosen], slot[chosen]
        return Patches(*map(torch.from_numpy, fields))

    return Rows(
        torch.from_numpy(owner),
        torch.from_numpy(position),
        tuple(patches(size, in_context) for size in patch_sizes),
        tuple(patches(size, ~in_context) for size in patch_sizes),
        torch.full((len(tokens),), weight),
    )
