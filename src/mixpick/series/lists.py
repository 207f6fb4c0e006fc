"""Tables in which a cell holds a whole series: GluonTS's, and the Monash archive's .tsf."""

import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pyarrow as pa

from mixpick.errors import MixpickError
from mixpick.series.frequency import STEP, parse_frequency
from mixpick.series.numbers import TOO_LARGE, as_float64, is_numeric, too_large
from mixpick.series.settings import ReadingOptions
from mixpick.series.tables import LISTS, Table, tidied

_TSF_UNITS = {
    **{"yearly": "A", "quarterly": "Q", "monthly": "M", "weekly": "W", "daily": "D", "hourly": "H"},
    **{"half_hourly": "30T", "minutely": "T", "minutes": "T", "seconds": "S", "hours": "H"},
}
_FEW_STEPS = 16


def read_tsf(path: Path, text: str) -> Table:
    """In GluonTS's layout. The first attribute that is text names the series."""
    head, body = re.split(r"(?m)^@data[ \t\r]*$", text, maxsplit=1)
    attributes = re.findall(r"(?m)^@attribute\s+(\S+)\s+(\w+)", head)
    rows, cells = [], list[list]()
    for number, line in enumerate(body.split("\n"), head.count("\n") + 1):
        if not line.strip() or line.startswith("#"):
            continue
        *fields, values = line.strip().split(":")
        try:
            if len(fields) != len(attributes):
                raise ValueError(f"expected {len(attributes)} attributes, got {len(fields)}")
            cells.append([*fields, np.array(values.replace("?", "nan").split(","), float)])
        except ValueError as error:
            raise MixpickError(f"{path}, row {number}: {error}") from None
        rows.append(number)
    columns: dict[str, list] = {"target": [row[-1] for row in cells]}
    for place, (name, kind) in enumerate(attributes):
        role = {"string": "item_id", "date": "start"}.get(kind, name)
        texts = [re.sub(r"( \d\d)-(\d\d)-(\d\d)$", r"\1:\2:\3", row[place]) for row in cells]
        columns[name if role in columns else role] = texts
    count, unit = next(iter(re.findall(r"(?m)^@frequency\s+(?:(\d+)_)?(\S+)", head)), ("", STEP))
    columns["freq"] = [count + _TSF_UNITS.get(unit, unit)] * len(rows)
    return tidied(path, pa.table(columns), np.array(rows))


def listed_series(table: Table, options: ReadingOptions) -> Iterator[tuple[int, str, np.ndarray]]:
    """The row, the name and the values of each variate."""
    target, item, shape = map(table.find, ("target", "item_id", "target._np_shape"))
    assert target is not None
    table.leave_out_all_but({target, item, shape, table.find("freq"), table.find("start")})
    for row, cell in enumerate(table.columns[target]):
        name = str(row if item is None else table.columns[item][row])
        variates = list(_variates(table, row, cell))
        if shape is not None and len(sizes := table.columns[shape][row].as_py()) == 2:
            variates = list(variates[0].reshape(sizes))
        if len(variates) > 1 and len(set(map(len, variates))) == 1:
            inner, across = len(variates[0]), options.across
            if across is None and 1 < inner < min(len(variates), _FEW_STEPS):
                raise table.error(
                    row,
                    f"'target' holds {len(variates):,} lists of {inner}. Set the reading option "
                    "`across` to true if each is a series, or to false if each is a time",
                )
            if across is False or (across is None and inner == 1):
                variates = list(np.stack(variates, axis=1))
        for number, values in enumerate(variates):
            yield row, name if len(variates) == 1 else f"{name}_dim{number}", values


def _variates(table: Table, row: int, target: pa.Scalar) -> Iterator[np.ndarray]:
    if not target.is_valid:
        raise table.error(row, "it has no 'target'")
    if isinstance(target.values.type, LISTS):
        for variate in target.values:
            yield from _variates(table, row, variate)
        return
    if not is_numeric(target.values.type):
        raise table.error(row, f"'target' holds {target.values.type}, and not numbers")
    if too_large(values := as_float64(target.values)).any():
        raise table.error(row, f"a value in 'target' {TOO_LARGE}")
    yield values


def stored_frequency(table: Table) -> str:
    if (place := table.find("freq")) is None:
        raise MixpickError(f"{table.path} has no column 'freq': set the reading option `freq`")
    try:
        found = {str(parse_frequency(str(alias))) for alias in table.columns[place].unique()}
    except MixpickError as error:
        raise MixpickError(f"{table.path}, column 'freq': {error}") from None
    if len(found) > 1:
        raise MixpickError(f"{table.path} mixes the frequencies {', '.join(sorted(found))}")
    return found.pop()
