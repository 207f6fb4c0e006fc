"""What the `crosscheck` target scores again."""

from pydantic import Field, PositiveInt

from mixpick.settings import Settings


class CrosscheckSettings(Settings):
    runs: tuple[str, ...] | None = Field(None, min_length=1)
    """The runs, as in `moirai/real50/seed43`. Default: each model's last one."""
    most_forecasts: PositiveInt = 60
    """Tasks with more forecasts than this are left out, because upstream's code is slow."""
