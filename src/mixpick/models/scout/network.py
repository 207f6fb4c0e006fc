"""Scout's network: the transformer, and one of two heads that turn its states into deciles."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from mixpick.models.layers import RMSNorm
from mixpick.models.scout.candidates import PRIOR_POWER
from mixpick.models.scout.features import LEVELS, Sizes
from mixpick.models.scout.settings import ScoutNetwork
from mixpick.models.scout.transformer import EPSILON, FeedForward, Transformer

_MEDIAN = LEVELS // 2


def _ladder() -> Tensor:
    """Sums the eight gaps between deciles into each decile's distance from the median."""
    decile, gap = torch.arange(LEVELS)[:, None], torch.arange(LEVELS - 1)
    return (gap < decile).float() - (gap < _MEDIAN).float()


def _output(inputs: int, outputs: int) -> nn.Linear:
    layer = nn.Linear(inputs, outputs)
    nn.init.zeros_(layer.weight)
    nn.init.zeros_(layer.bias)
    return layer


class PatchHead(nn.Module):
    """Each token forecasts the patches after it, in its own squashed units."""

    ladder: Tensor

    def __init__(self, settings: ScoutNetwork) -> None:
        super().__init__()
        steps = settings.patch * settings.patches_ahead
        self.median = _output(settings.width, steps)
        self.gaps = _output(settings.width, (LEVELS - 1) * steps)
        self.register_buffer("ladder", _ladder(), persistent=False)

    def forward(self, states: Tensor) -> Tensor:
        """From (..., width) to (..., 9, steps)."""
        median, gaps = self.median(states).float(), self.gaps(states).float()
        with torch.autocast(states.device.type, enabled=False):
            gaps = functional.softplus(gaps - 1.5).unflatten(-1, (LEVELS - 1, -1))
            return median.unsqueeze(-2) + self.ladder @ gaps


class PeriodHead(nn.Module):
    """Weighs simple forecasts, step by step. Untrained, it weighs them by their backtests."""

    ladder: Tensor

    def __init__(self, settings: ScoutNetwork) -> None:
        super().__init__()
        self.sizes = sizes = Sizes.of(settings.periods)
        width, centres = settings.head_width, sizes.candidates + sizes.samples
        self.from_state = _output(settings.width, width)
        self.from_offsets = nn.Linear(sizes.offsets, width)
        self.from_ratios = nn.Linear(sizes.ratios, width, bias=False)
        self.layers = nn.Sequential(
            *(FeedForward(width, width) for _ in range(settings.head_depth))
        )
        self.norm = RMSNorm(width, EPSILON)
        self.parts = [centres, centres, sizes.samples, LEVELS - 1, 1, 1]
        self.output = _output(width, sum(self.parts))
        self.register_buffer("ladder", _ladder(), persistent=False)

    def forward(self, states: Tensor, offsets: Tensor, ratios: Tensor) -> Tensor:
        """From (origins, width) and `Features` of (origins, leads, ...) to (origins, 9, leads)."""
        candidates, samples = self.sizes.candidates, self.sizes.samples
        squashed, logs = offsets.sign() * offsets.abs().log1p(), ratios.log()
        x = self.from_offsets(squashed) + self.from_ratios(logs) + self.from_state(states)[:, None]
        raw = self.output(self.norm(self.layers(x.float()))).float()
        votes, slopes, borrowed, gaps, size, shift = raw.split(self.parts, dim=2)

        centres = slice(candidates + samples)
        prior = functional.pad(-PRIOR_POWER * logs[..., :candidates], (0, samples), value=-3.0)
        blend = (votes + prior).softmax(dim=2) * offsets[..., centres]
        median = (blend + 0.05 * slopes * squashed[..., centres]).sum(2, keepdim=True)
        with torch.autocast(states.device.type, enabled=False):
            sample_gaps = offsets[..., centres.stop :].unflatten(2, (samples, LEVELS - 1))
            gaps = (gaps + size - 1).clamp(max=12).exp()
            gaps = gaps + ((borrowed - 3).sigmoid()[..., None] * 2 * sample_gaps).sum(dim=2)
            return (median + 0.2 * shift + gaps @ self.ladder.T).transpose(1, 2)


class Scout(nn.Module):
    trained_tokens: Tensor
    """The tokens of a training window, beyond which attention has learnt nothing."""

    def __init__(self, settings: ScoutNetwork) -> None:
        super().__init__()
        self.settings = settings
        self.transformer = Transformer(settings)
        self.head = PeriodHead(settings) if settings.periods else PatchHead(settings)
        self.register_buffer("trained_tokens", torch.tensor(2))
