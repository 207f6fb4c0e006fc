"""What a key takes of the code: a component's version, and a digest of any edits to it.

A component is a module that declares a `VERSION`, with all that it imports. A release raises the
version when results change. `released.json` has the digest of each module as it was released, by
which an edit is told from an upgrade. A user's own module is a component that is all edit.
"""

from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import NamedTuple

from mixpick.digests import digest
from mixpick.files import read_json, require_format, write_json
from mixpick.layout import RESULTS
from mixpick.store.code import with_imports

FORMAT_VERSION = 1
RELEASED = Path(__file__).with_name("released.json")
HARMLESS = RESULTS / "_harmless-edits.json"


class Component(NamedTuple):
    module: str
    found: str
    """The code at hand: its version, then `+` and a digest if it is edited."""
    edited: tuple[str, ...]
    """The modules that differ from the release's."""

    @property
    def identity(self) -> str:
        """What keys take. An edit that was declared harmless has that of the code before it."""
        return _harmless_edits().get(self.module, {}).get(self.found, self.found)

    def is_same_version(self, identity: str) -> bool:
        return identity.partition("+")[0] == self.found.partition("+")[0]


@cache
def component(module: str) -> Component:
    modules, released = with_imports([module]), _released()
    edited = {name: x.behaviour for name, x in modules.items() if released.get(name) != x.behaviour}
    found = f"{modules[module].version or 0}" + (f"+{digest(edited)}" if edited else "")
    return Component(module, found, tuple(sorted(edited)))


def identities(modules: Mapping[str, str]) -> dict[str, str]:
    """By role and not by module, so that a release may move its code."""
    return {role: component(module).identity for role, module in modules.items()}


def components(modules: Mapping[str, str]) -> dict[str, str]:
    """The identity of each module, for a result's record."""
    return {module: component(module).identity for module in modules.values()}


def declare_harmless(edit: Component, identity: str) -> None:
    """Record that the code at hand gives the results of the code that had `identity`."""
    edits = _harmless_edits()
    edits.setdefault(edit.module, {})[edit.found] = identity
    write_json(HARMLESS, {"format": FORMAT_VERSION, "edits": edits})


@cache
def _released() -> dict[str, str]:
    return read_json(RELEASED)


def _harmless_edits() -> dict[str, dict[str, str]]:
    if not HARMLESS.exists():
        return {}
    record = read_json(HARMLESS)
    require_format(HARMLESS, record, FORMAT_VERSION)
    return record["edits"]
