"""Libraries that only some references need."""

from importlib import import_module
from types import ModuleType

from mixpick.errors import MixpickError

_PACKAGES = {"chronos": "chronos-forecasting", "statsforecast": "statsforecast"}


def import_extra(module: str, wanted_by: str) -> ModuleType:
    extra = module.partition(".")[0]
    try:
        return import_module(module)
    except ImportError as error:
        raise MixpickError(
            f"{wanted_by} needs {_PACKAGES[extra]} ({error}). Install it with "
            f"`pip install {_PACKAGES[extra]}`. In a clone of mixpick, start your command with "
            f"`python3 bootstrap.py --extra {extra}` instead"
        ) from error
