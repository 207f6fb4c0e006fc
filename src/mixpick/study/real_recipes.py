"""The results that make up a study's real reference, at one window length."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from mixpick.corpus.real.pools import is_url
from mixpick.corpus.real.settings import RealSettings
from mixpick.digests import digest, file_checksum, file_digest, folder_digest
from mixpick.store.components import components, identities
from mixpick.store.results import Machine, Result
from mixpick.study import steps
from mixpick.study.cuts import find_cuts, merged

if TYPE_CHECKING:
    from mixpick.study.recipes import Recipes

_ASSEMBLY = {"sampling": "mixpick.corpus.real.sampling", "assembly": "mixpick.corpus.real.assembly"}


@dataclass(frozen=True)
class RealReference:
    key: str
    """Of its windows, however they are split into shards."""
    shards: Result
    follows: Sequence[Result] = ()
    """The plan of a download, which has the commit."""
    cut: Mapping[str, int] | None = None


class RealRecipes:
    def __init__(self, recipes: "Recipes", length: int) -> None:
        self.recipes, self.study, self.length = recipes, recipes.study, length
        self.settings, self.layout = self.study.real, recipes.layout
        self.other_length = recipes.other_length(length)
        self.folder = self.layout.real(self.other_length)
        self.logs = recipes.logs(length)
        self.request = {
            "origin": self.settings.origin,
            "datasets": self.study.real_datasets,
            "windows": self.study.windows,
            "length": length,
            "seed": self.study.seed,
            "floor": self.settings.floor,
            "overlap": self.settings.overlap,
        }

    def reference(self) -> RealReference:
        return self._from_series() if self.settings.origin in ("own", "embedded") else self._pool()

    def _shards(self, rule: str, key: str, step: Callable[..., None], **more: Any) -> Result:
        numbers = range(self.study.shard_count())
        shards = {
            f"{n:05d}.arrow": self.layout.shard("real", n, self.other_length) for n in numbers
        }
        return Result(
            rule,
            digest(key, min(self.study.shard_windows, self.study.windows)),
            {name: self.folder / name for name in ("audit.json", "windows.parquet")} | shards,
            self.logs / f"{rule}.log",
            partial(_write_shards, step, self.study.shard_windows, list(shards)),
            stored_as="shards/real",
            repeatable=True,
            **more,
        )

    def _from_series(self) -> RealReference:
        """Series that mixpick reads whole, and ends before the benchmarks' test periods."""
        origin, file = self.settings.origin, self.settings.local_copy()
        modules = {"source": f"mixpick.corpus.real.{origin}"}
        reads = [(partial(file_digest, file), file_digest(file))] if file else []
        reading = self.settings.reading.model_dump(mode="json", exclude_defaults=True)
        data = [found for _, found in reads], reading, self.request["datasets"]
        cut, unseen = self.recipes.cuts.of(digest(data, identities(modules)))
        if unseen:
            modules["guard"] = "mixpick.benchmark.held_out"
        later = [self.recipes.benchmark(name) for name in unseen]
        key = digest(self.request, data, cut, [each.key for each in later], identities(modules))
        prepared = [self.recipes.prepared(name) for name in unseen]
        step = partial(_sample_series, self.settings, self.request, cut, prepared, None)
        needs = [each.need() for each in later]
        more = {"components": components(modules), "reads": reads, "needs": needs}
        return RealReference(key, self._shards(f"sample_{origin}", key, step, **more), cut=cut)

    def sample(self, windows: int, out: Path) -> None:
        """Write one shard from whole series, only to look at."""
        request = self.request | {"windows": windows, "overlap": True}
        step = partial(_sample_series, self.settings, request, {}, [], None)
        _write_shards(step, windows, [steps.SHARD], out, Machine())

    def before_validation(self, path: Path, log: Path) -> Result:
        """One shard for the search's proxies, whose series end before its validation windows."""
        recipes, usual = self.recipes, self.recipes.real(self.length)
        main, modules = recipes.benchmark(None), {"validation": "mixpick.search.proxy"}
        modules["guard"] = "mixpick.benchmark.held_out"
        needs = {need.result: need for need in (*usual.shards.needs, recipes.data(None))}
        benchmarks = self.study.all_benchmarks
        unseen = [recipes.prepared(x) for x in benchmarks if recipes.benchmark(x) in needs]
        request = self.request | {"overlap": True}  # What is left may be too short without.
        step = partial(
            _sample_series, self.settings, request, usual.cut or {}, unseen, recipes.prepared(None)
        )
        return Result(
            "sample_for_search",
            digest(usual.key, main.key, identities(modules)),
            {steps.SHARD: path},
            log,
            partial(_write_shards, step, self.study.windows, [steps.SHARD]),
            components=components(modules) | {**usual.shards.components},
            needs=list(needs.values()),
            reads=usual.shards.reads,
            repeatable=True,
        )

    def _pool(self) -> RealReference:
        copy, plan = self.settings.local_copy(), self._plan()
        follows = [] if copy else [plan]
        key = digest(plan.key, identities(_ASSEMBLY))
        common: dict[str, Any] = {"components": components(_ASSEMBLY), "follows": follows}
        folder = self.folder / "samples"
        samples = [
            Result(
                "sample_dataset" if copy else "stream_dataset",
                digest(key, name),
                {f"{name}{suffix}": folder / f"{name}{suffix}" for suffix in (".f32", ".npz")},
                self.logs / "real" / f"{name}.log",
                partial(_sample_dataset, plan.path, name, copy, folder),
                needs=[plan.need()],
                repeatable=True,
                reads=[(x := partial(folder_digest, copy, [name]), x())] if copy else [],
                **common,
            )
            for name in self.study.real_datasets
        ]
        needs = [each.need() for each in (plan, *samples)]
        step = partial(_assemble, plan.path, folder)
        shards = self._shards("assemble_real", key, step, needs=needs, **common)
        return RealReference(key, shards, follows)

    def _plan(self) -> Result:
        real, modules = self.settings, {"planning": "mixpick.corpus.real.planning"}
        data: Any
        if copy := real.local_copy():
            data = folder_digest(copy, self.study.real_datasets)
        else:
            index = (
                real.index if is_url(real.index) else file_checksum(Path(real.index).expanduser())
            )
            data = real.revision, index, real.download_gb
        return Result(
            "plan_real_copy" if copy else "plan_real_download",
            digest(self.request, data, identities(modules)),
            {"plan.json": self.folder / "plan.json"},
            self.logs / "plan_real.log",
            partial(_plan, real, self.request),
            stored_as="pools/plan",
            components=components(modules),
            repeatable=True,
        )


def _write_shards(
    step: Callable[..., None], shard_windows: int, names: Sequence[str], out: Path, machine: Machine
) -> None:
    step(shard_windows, [out / name for name in names], out / "audit.json", out / "windows.parquet")


def _sample_series(
    settings: RealSettings,
    request: Mapping[str, Any],
    cut: Mapping[str, int],
    unseen: Sequence[steps.Prepared],
    validated: steps.Prepared | None,
    *outputs: Any,
) -> None:
    from mixpick.corpus.real.planning import Request

    benchmarks = [each.open() for each in unseen]
    if validated:
        from mixpick.search.validation import validation_benchmark

        benchmarks.append(validation_benchmark(validated.open()))
    cut = merged([cut, *find_cuts(settings, request["datasets"], benchmarks)])
    if file := settings.local_copy():
        from mixpick.corpus.real.own import sample_own

        sample_own(file, settings.reading, Request(**request), cut, *outputs)
    else:
        from mixpick.corpus.real.embedded import sample_embedded

        sample_embedded(Request(**request), *outputs, cut=cut)  # type: ignore[misc]


def _plan(real: RealSettings, request: Mapping[str, Any], out: Path, machine: Machine) -> None:
    from mixpick.corpus.real.planning import Request, plan_download, plan_local

    if copy := real.local_copy():
        plan_local(Request(**request), copy, out / "plan.json")
    else:
        where = real.revision, real.index, real.download_gb
        plan_download(Request(**request), *where, out / "plan.json")


def _sample_dataset(
    plan: Path, name: str, copy: Path | None, progress: Path, out: Path, machine: Machine
) -> None:
    from mixpick.corpus.real.sampling import sample_dataset

    sample_dataset(plan, name, copy, out, progress)


def _assemble(plan: Path, samples: Path, *outputs: Any) -> None:
    from mixpick.corpus.real.assembly import assemble

    assemble(plan, samples, *outputs)
