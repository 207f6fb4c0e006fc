"""`mixpick harmless`: keeping a study's results across an edit that changes none of them."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path

from mixpick.errors import MixpickError, unknown
from mixpick.files import require_writable
from mixpick.layout import RESULTS
from mixpick.store.components import component, declare_harmless
from mixpick.store.results import read_record, record_path
from mixpick.study.folder import StudyFolder
from mixpick.study.schema import Study


def declare_edits_harmless(study: Study, only: Sequence[str] = ()) -> str:
    """Each edited component takes the identity that it had at the study's last start or, if that
    came after the edit, the one under which most of the study's results were made.

    `only` are components, or modules of theirs that were edited.
    """
    if not (plan := StudyFolder(study.name).saved_plan()):
        raise MixpickError(f"the study {study.name} has no results in this folder to keep")
    made_with: dict[str, Counter[str]] = defaultdict(Counter)
    at_last_start: dict[str, str] = {}
    for path, key in plan.keys.items():
        if record := read_record(record_path(Path(path))):
            at_last_start |= record.components if record.key == key else {}
            for module, identity in record.components.items():
                made_with[module][identity] += 1
    edits = {}
    for module, counts in sorted(made_with.items()):
        now, (then, _) = component(module), counts.most_common(1)[0]
        # Most results may date from before an earlier edit, which did change them.
        if at_last_start.get(module, now.identity) != now.identity:
            then = at_last_start[module]
        # A new version says that results change, and that is not the user's to overrule.
        if now.identity != then and now.is_same_version(then):
            edits[now] = then
    names = {name for edit in edits for name in (edit.module, *edit.edited)}
    for name in set(only) - names if edits else ():
        raise unknown("edited module", name, sorted(names))
    chosen = [edit for edit in edits if not only or {edit.module, *edit.edited} & set(only)]
    if not chosen:
        return f"No code was edited since the results of {study.name} were made."
    require_writable(RESULTS)
    for edit in chosen:
        declare_harmless(edit, edits[edit])
    lines = [f"Declared harmless: the edit to {edit.module}" for edit in chosen]
    return "\n".join([*lines, "Results made before it are kept, in every study of this folder."])
