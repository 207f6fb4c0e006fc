"""`mixpick clean`: the store's entries that no study of the project uses."""

import shutil
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from filelock import Timeout

from mixpick.files import require_writable
from mixpick.formatting import plural
from mixpick.store.entries import Store, id_of, key_of
from mixpick.store.results import read_record, record_path
from mixpick.study.cluster import ClusterSettings
from mixpick.study.folder import SavedPlan, StudyFolder, started_studies
from mixpick.study.loading import site_settings


def _in_use(folder: StudyFolder, plan: SavedPlan) -> Iterator[str]:
    """The ids of what it holds, and the keys of what it has yet to make."""
    found = {Path(path): read_record(record_path(Path(path))) for path in plan.keys}
    held = {path: x for path, x in found.items() if x and x.key == plan.keys[str(path)]}
    is_trained = all(path in held for path in found if path.name == "model")
    is_idle = is_trained and not folder.is_running()
    for path in found:
        # Whoever deletes the shards of a trained study wants the disk back.
        is_shards = path.suffix == ".arrow" or path.name == "audit.json"
        shards = path.parents[1] / "shards" / "real" if path.name == "audit.json" else path
        if is_shards and is_idle and not shards.exists():
            continue
        yield held[path].entry if path in held else plan.keys[str(path)]


def clean(delete: bool) -> str:
    """Go by what each study wanted when it last started, so that no study file is needed."""
    plans = {folder: plan for folder in started_studies() if (plan := folder.saved_plan())}
    used = {name for folder, plan in plans.items() for name in _in_use(folder, plan)}
    roots = [ClusterSettings.parse(site_settings()).store, *(x.store for x in plans.values())]
    lines, size = [], 0
    for root in {Path(x).expanduser().resolve(): Path(x).expanduser() for x in roots}.values():
        store = Store(root)
        unused = [x for x in store.entries() if not {id_of(x), key_of(x)} & used]
        if delete and root.exists():
            require_writable(root)
        for folder in (*unused, *store.scratch_folders()):
            # A job that is at work holds the claim.
            with suppress(Timeout), store.claim(key_of(folder)).acquire(blocking=False):
                size += (own := _bytes_in(folder))
                lines.append(f"{own / 1e6:10,.1f} MB  {folder}")
                if delete and folder in unused:
                    store.remove(folder)
                elif delete:
                    shutil.rmtree(folder, ignore_errors=True)
    if not lines:
        return "The store holds nothing that no study uses."
    total = f"{plural(len(lines), 'folder')} that no study uses, of {size / 1e9:,.2f} GB"
    ending = f"Deleted {total}." if delete else f"Found {total}. Add --delete to delete them."
    return "\n".join([*lines, ending])


def _bytes_in(folder: Path) -> int:
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())
