"""Which of a study's results are in place, which the store has, and which must be made.

It goes by keys alone, and never by the times of files or by what Snakemake remembers.
"""

from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from filelock import Timeout

from mixpick.files import PathLike, require_writable
from mixpick.models.carried import write_carried
from mixpick.store.entries import Damaged, Entry, copy_files
from mixpick.store.results import Need, Record, Result, entry_id, read_record
from mixpick.study.analysis_recipes import AnalysisRecipes, with_inputs
from mixpick.study.folder import StudyFolder
from mixpick.study.once import forget, once
from mixpick.study.schema import Study
from mixpick.study.takeover import take_over
from mixpick.study.targets import TARGETS


class Plan:
    def __init__(
        self,
        analysis: AnalysisRecipes,
        precision: str = "fp32",
        forced: Collection[str] = (),
    ) -> None:
        """`precision` is what the study's device is expected to have. `forced` are the rules and
        paths that the user wants computed again, with all that is built on them."""
        self.recipes = recipes = analysis.recipes
        self.study: Study = recipes.study
        self.store, self.folder = recipes.store, StudyFolder(self.study.name)
        self.precision, self._forced = precision, frozenset(forced)
        self.results = with_inputs(need.result for need in TARGETS["all"](analysis))
        self._taken_over = {} if self.folder.saved_plan() else take_over(recipes)
        self._replaced: set[Result] = set()

    @once
    def record(self, result: Result) -> Record | None:
        """The record at the result's path, if it has the result's key."""
        found = self._taken_over.get(result.record_path) or read_record(result.record_path)
        return found if found and found.key == result.key else None

    @once
    def is_forced(self, result: Result) -> bool:
        if not self._forced:
            return False
        is_named = not self._forced.isdisjoint([result.rule, *map(str, result.files.values())])
        return is_named or any(self.is_forced(need.result) for need in result.needs)

    @once
    def is_current(self, result: Result) -> bool:
        """Whether those of its files that are there are right."""
        record = self.record(result)
        if not record or self.is_forced(result) or len(record.followed) != len(result.follows):
            return False
        return all(
            (content := self._content(each)) == then or (content is None and each.repeatable)
            for each, then in zip(result.follows, record.followed, strict=True)
        )

    @once
    def is_whole(self, result: Result) -> bool:
        record = self.record(result)
        files = [*result.files.values(), *map(result.in_study, record.checksums if record else ())]
        return all(path.exists() for path in (*files, *result.downloads))

    @once
    def stored(self, result: Result) -> Entry | None:
        """The entry to take from the store, if the study lacks the result and the store has it."""
        if self.is_forced(result) or (self.is_current(result) and self.is_whole(result)):
            return None
        followed = [content for each in result.follows if (content := self._content(each))]
        if len(followed) < len(result.follows) or not all(map(Path.exists, result.downloads)):
            return None
        precision = self.precision if result.on_device else None
        return self.store.find(result, entry_id(result.key, precision, followed))

    @once
    def _content(self, result: Result) -> str | None:
        """The digest that its files will have, if that is known before any job runs."""
        entry, record = self.stored(result), self.record(result)
        # The study keeps what it has, even if some of it is deleted and the store's differs.
        if record and self.is_current(result) and result not in self._replaced:
            return record.content
        return entry.record.content if entry else None

    def jobs_for(self, wanted: Iterable[Need]) -> set[Result]:
        """The results to make or to take from the store, so that `wanted` are there and right.

        A finished result needs nothing, so deleted shards cannot bring it back.
        """
        needs = list(wanted)
        jobs = self._jobs_for(needs)
        # One whose files must come back may come out otherwise, so its record tells no more.
        while replaced := set(filter(self.is_current, jobs)) - self._replaced:
            self._replaced |= replaced
            needs += [result.need() for result in replaced]
            forget(self)
            jobs = self._jobs_for(needs)
        return jobs

    def _jobs_for(self, wanted: Iterable[Need]) -> set[Result]:
        jobs: set[Result] = set()
        kept: set[Result] = set()
        pending, seen = list(wanted), set()

        def add(result: Result) -> None:
            jobs.add(result)
            pending.extend(() if self.stored(result) else result.needs)

        while pending:
            while pending:
                need = pending.pop()
                asked = need.result, *need.paths, need.with_downloads
                if asked not in seen and need.result not in jobs and self._lacks(need):
                    add(need.result)
                seen.add(asked)
                kept.add(need.result)
            # What follows a result is no longer right if that may now come out otherwise.
            while outdated := [x for x in kept - jobs if self._follows_any(x, jobs)]:
                for result in outdated:
                    add(result)
        return jobs

    def _lacks(self, need: Need) -> bool:
        result, paths = need.result, need.paths
        downloads = result.downloads if need.with_downloads else ()
        if not self.is_current(result) or not all(map(Path.exists, (*paths, *downloads))):
            return True
        record = self.record(result)
        assert record is not None
        inside = (result.in_study(name) for name in record.checksums if "/" in name)
        read = [path for path in inside if not set(path.parents).isdisjoint(paths)]
        return not all(map(Path.exists, read))

    def _follows_any(self, result: Result, jobs: set[Result]) -> bool:
        record = self.record(result)
        assert record is not None
        return any(
            each in jobs
            and not (each.repeatable and result.stored_as)
            and not ((entry := self.stored(each)) and entry.record.content == then)
            for each, then in zip(result.follows, record.followed, strict=True)
        )

    def begin(
        self, files: Sequence[PathLike], changes: Mapping[str, Any], jobs: set[Result]
    ) -> None:
        """Write what planning has found. Every step of this can be interrupted and repeated."""
        require_writable(self.store.root)
        self.recipes.cuts.save()
        for path, record in self._taken_over.items():
            record.write(path)
        forced = list(filter(self.is_forced, jobs))
        self.folder.save_plan(files, changes, self.store.root, [*self.results, *jobs], forced)
        for run in self.study.runs:
            if self.record(trained := self.recipes.run(run)) and trained.path.is_dir():
                write_carried(trained.path, self.recipes.carried(run))
        for result in self.results:
            self._share(result)

    def _share(self, result: Result) -> None:
        """Publish what the store lacks: a study that was taken over, or a store that was purged.

        That includes a result under an earlier key, which a job is about to replace.
        """
        record = read_record(result.record_path) if result.stored_as else None
        if not record or record.unverified or self.store.find(result, record.entry):
            return
        has_paths = {name.partition("/")[0] for name in record.checksums} <= result.files.keys()
        if not has_paths or not all(result.in_study(name).exists() for name in record.checksums):
            return
        with (
            suppress(Damaged, Timeout),
            self.store.claim(record.key).acquire(blocking=False),
            self.store.scratch(record.key) as scratch,
        ):
            copy_files(record, result.in_study, scratch)
            self.store.publish(result, scratch, record)
