"""What a file of series may leave open, and the user then says."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, ClassVar, Literal
from zoneinfo import available_timezones

from pydantic import BeforeValidator, Field, field_validator

from mixpick.errors import MixpickError, unknown
from mixpick.series.frequency import parse_frequency
from mixpick.settings import Settings

DOMAIN = "Own data"
MOST_BYTES = 2 * 10**9
MOST_POINTS = 100_000_000
MOST_CELLS = 500_000_000  # For Parquet and Arrow, which may unpack to any multiple of their size.


def _as_names(given: Any) -> Any:
    """A list of names, or text with commas between them, as on the command line."""
    names = given if isinstance(given, list | tuple) else str(given).split(",")
    return [str(name).strip() for name in names]


Columns = Annotated[tuple[str, ...], BeforeValidator(_as_names), Field(min_length=1)]


class ReadingOptions(Settings):
    added: ClassVar[Mapping[str, Any]] = {"missing": None, "across": None, "sheet": None}

    time_column: str | None = None
    """The column of dates or times."""
    id_columns: Columns | None = None
    """The column that names each row's series, or several that do so together."""
    value_columns: Columns | None = None
    """The column of values, or several, each of which is then a series of its own."""
    day_first: bool | None = None
    """Whether 01/02/2024 is 1 February (`true`) or January 2 (`false`)."""
    decimal: Literal["point", "comma"] | None = None
    """The decimal mark, `point` or `comma`. The other one separates thousands."""
    freq: str | None = None
    """The frequency as a pandas alias, such as `15min`, `h`, `B` or `MS`, or `step` for numbered
    steps of no known length. Each timestamp is then assigned to the period that contains it."""
    time_zone: str | None = None
    """The zone of times that have no offset, such as `Europe/Berlin`, if they follow its daylight
    saving."""
    missing: Columns | None = None
    """The numbers or words that stand for a missing value, such as `-999`. With `none` among them,
    all other extreme numbers are read as real values."""
    across: bool | None = None
    """Whether times run across the header (`true`) or down the rows (`false`)."""
    sheet: str | None = None
    """The sheet of a workbook, or the file in a zip archive."""

    @field_validator("missing", mode="before")
    @classmethod
    def _empty_is_none(cls, codes: Any) -> Any:
        return "none" if codes is False or codes in ([], (), "None") else codes

    @field_validator("sheet", mode="before")
    @classmethod
    def _named_by_a_number(cls, name: Any) -> Any:
        return str(name) if isinstance(name, int) else name

    @field_validator("freq")
    @classmethod
    def _known_frequency(cls, alias: str | None) -> str | None:
        return alias if alias is None else str(parse_frequency(alias))

    @field_validator("time_zone")
    @classmethod
    def _known_zone(cls, zone: str | None) -> str | None:
        if zone is not None and zone not in available_timezones():
            raise unknown("time zone", zone, available_timezones())
        return zone


def require_own_file(path: str | None) -> None:
    if path is None:
        raise MixpickError("`origin: own` needs a `path`, the file of your series")
    require_file(Path(path).expanduser())


def require_file(path: Path) -> None:
    """Refuse, without reading it, a file that is missing or too large."""
    if not path.is_file():
        raise MixpickError(f"there is no file {path.absolute()}")
    if (size := path.stat().st_size) > MOST_BYTES:
        raise MixpickError(
            f"{path} has {size / 1e9:.1f} GB, and the limit is {MOST_BYTES / 1e9:g}: "
            "keep fewer series or columns"
        )
