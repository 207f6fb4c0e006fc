"""Record the code at hand as released, so that keys take its versions and not its digests."""

from mixpick.files import write_json
from mixpick.locations import PACKAGE
from mixpick.store.code import inspect, with_imports
from mixpick.store.components import RELEASED


def versions() -> dict[str, int]:
    """The version of each component, by its module."""
    files = (path.relative_to(PACKAGE.parent) for path in sorted(PACKAGE.rglob("*.py")))
    modules = (".".join(file.with_suffix("").parts).removesuffix(".__init__") for file in files)
    return {module: version for module in modules if (version := inspect(module).version)}


def digests() -> dict[str, str]:
    return {name: module.behaviour for name, module in sorted(with_imports(versions()).items())}


if __name__ == "__main__":
    write_json(RELEASED, digests())
