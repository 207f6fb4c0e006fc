"""The results of a study, from shards to scores: the key of each, its files and its inputs."""

from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from mixpick.benchmark.references import is_scores
from mixpick.benchmark.registry import UNIT, UNIT_PREDICTOR
from mixpick.benchmark.tasks import folders_of
from mixpick.digests import digest, file_checksum
from mixpick.generators.sources import Function
from mixpick.layout import RESULTS, Layout, Run
from mixpick.models.carried import Carried
from mixpick.models.registry import forecast_components, locate, training_components
from mixpick.plugins import module_name
from mixpick.store.code import files_named_in
from mixpick.store.components import components, identities
from mixpick.store.entries import Store
from mixpick.store.results import Need, Reads, Result
from mixpick.study import steps
from mixpick.study.cuts import Cuts
from mixpick.study.once import once
from mixpick.study.real_recipes import RealRecipes, RealReference
from mixpick.study.schema import Study
from mixpick.study.search_recipes import SearchRecipes
from mixpick.training.checkpoints import discard_checkpoints

_SCORES = ("all_results.csv", "evaluation.json")


def _reads_of(options: Any) -> Reads:
    return [(partial(file_checksum, file), file_checksum(file)) for file in files_named_in(options)]


def _checksums(reads: Reads) -> list[str]:
    return [found for _, found in reads]


def _contents_of(reference: str) -> list[Any]:
    if is_scores(reference):
        return [file_checksum(Path(reference).expanduser())]
    model = locate(reference)
    return [*model.contents(), *model.carried()]


class Recipes:
    """No name that a study gives to a model, a corpus or a benchmark is part of a stored key."""

    def __init__(self, study: Study) -> None:
        self.study, self.layout = study, Layout(RESULTS / study.name)
        self.store = Store(Path(study.cluster.store).expanduser())
        self.cuts, self.search = Cuts(self), SearchRecipes(self)

    def other_length(self, length: int) -> int | None:
        return None if length == self.study.length else length

    def logs(self, length: int | None = None, benchmark: str | None = None) -> Path:
        logs = Layout(self.layout.logs)
        return logs.windows(self.other_length(length)) if length else logs.scored(benchmark)

    @once
    def real(self, length: int) -> RealReference:
        return RealRecipes(self, length).reference()

    @once
    def source_key(self, name: str, length: int) -> str:
        if name == "real":
            return self.real(length).key
        source = self.study.catalogue.source(name)
        real = [self.real(length).key] if source.real_share else []
        code, files = identities(self.drawing(name)), _checksums(self.source_reads(name))
        return digest(source.identity(), length, self.study.seed, code, *real, *files)

    @once
    def source_reads(self, name: str) -> Reads:
        leaves = self.study.catalogue.source(name).leaves()
        return _reads_of([each.options for each in leaves if isinstance(each, Function)])

    @once
    def model_reads(self, model: str) -> Reads:
        own = self.study.own_models.get(model)
        return _reads_of(own.network.options if own else None)

    def drawing(self, name: str) -> dict[str, str]:
        source = self.study.catalogue.source(name)
        return {"writer": "mixpick.corpus.synthetic", **source.components()}

    def drawn(self, name: str, length: int, real: Sequence[Path]) -> steps.Drawn:
        source = self.study.catalogue.source(name)
        code = digest(identities(self.drawing(name)), *_checksums(self.source_reads(name)))
        return steps.Drawn(name, source, length, self.study.seed, real, code)

    def holds_real(self, sources: Iterable[str]) -> bool:
        return any(self.study.catalogue.source(name).real_share for name in sources)

    @once
    def shard(self, name: str, number: int, length: int) -> Result:
        rows, holds_real = self.study.drawn_rows(name, number, length), self.holds_real([name])
        needs = self.shards("real", self.study.windows, length) if holds_real else []
        drawn = self.drawn(name, length, [path for need in needs for path in need.paths])
        return Result(
            "generate_own_shard" if name in self.study.own_generators else "generate_shard",
            digest(self.source_key(name, length), rows.start, rows.stop),
            {steps.SHARD: self.layout.shard(name, number, self.other_length(length))},
            self.logs(length) / "generate" / name / f"{number:05d}.log",
            partial(steps.draw_shard, drawn, rows),
            stored_as=f"shards/{name}",
            components=components(self.drawing(name)),
            needs=[*needs, *(each.need() for each in self.real_follows([name], length))],
            follows=self.real_follows([name], length),
            repeatable=True,
            reads=self.source_reads(name),
        )

    def real_follows(self, sources: Iterable[str], length: int) -> list[Result]:
        return list(self.real(length).follows) if self.holds_real(sources) else []

    def shards(self, name: str, count: int, length: int) -> list[Need]:
        """Those that hold a source's first `count` windows."""
        numbers = range(self.study.shard_count(count))
        if name == "real":
            return [self.real(length).shards.need(*(f"{number:05d}.arrow" for number in numbers))]
        return [self.shard(name, number, length).need() for number in numbers]

    def windows(
        self, counts: Mapping[str, int], length: int
    ) -> tuple[list[tuple[str, int]], list[Need], dict[str, list[Path]]]:
        """The key and count of each source in a corpus's order, its shards, and their paths."""
        needs = {name: self.shards(name, counts[name], length) for name in sorted(counts)}
        return (
            [(self.source_key(name, length), counts[name]) for name in needs],
            [need for own in needs.values() for need in own],
            {name: [path for need in own for path in need.paths] for name, own in needs.items()},
        )

    @once
    def corpus(self, name: str, length: int) -> Result:
        counts, path = (
            self.study.counts(name),
            self.layout.manifest(name, self.other_length(length)),
        )
        _, needs, shards = self.windows(counts, length)
        wanted: Any = counts
        searched = [self.search.parts()] if name in self.study.learned else []
        if name in self.study.learned:
            needs.append(self.search.proposal(name).need("proposal.json"))
            assert self.study.search is not None
            over = {part: self.study.shares[part] for part in self.study.search.over}
            wanted = self.search.proposal(name).path, over, self.study.windows
        return Result(
            "build_learned_corpus" if name in self.study.learned else "build_corpus",
            digest(counts, [need.result.key for need in needs], *searched),
            {path.name: path},
            self.logs(length) / "corpora" / f"{name}.log",
            partial(steps.build_corpus, path, wanted, shards),
            needs=needs,
            follows=[need.result for need in needs],  # It lists the recipe that each shard has.
            repeatable=True,
        )

    @once
    def training(self, model: str) -> tuple[dict[str, Any], dict[str, str]]:
        settings, kind = self.study.model(model), self.study.kind_of(model)
        groups = {"network": settings.network.identity(), "training": settings.training.identity()}
        identity: dict[str, Any] = {"kind": kind, **groups}
        if files := _checksums(self.model_reads(model)):
            identity["files"] = files
        return identity, training_components(kind, groups["network"])

    def progress(self, model: str, folder: Path) -> Path:
        """Where it saves checkpoints, whose own names do not tell its files' contents apart."""
        files = _checksums(self.model_reads(model))
        return folder / f".{digest(files)}" if files else folder

    def carried(self, run: Run) -> Carried:
        return Carried(self.study.model(run.model).forecast.plain(), run.seed)

    @once
    def run(self, run: Run) -> Result:
        study, folder = self.study, self.layout.run(run)
        length, counts = study.length_of(run.model), study.counts(run.corpus)
        (identity, modules), corpus = self.training(run.model), self.corpus(run.corpus, length)
        follows = self.real_follows(counts, length)
        windows: list[Any] = [(self.source_key(x, length), counts[x]) for x in sorted(counts)]
        if run.corpus in study.learned:
            follows.append(self.search.proposal(run.corpus))
            windows += [self.search.proposal(run.corpus).key, self.search.parts()]
        settings = study.model(run.model).model_dump(mode="json", include={"network", "training"})
        saves = self.progress(run.model, folder)
        return Result(
            "train_model",
            digest(identity, windows, run.seed, identities(modules)),
            {name: folder / name for name in ("model", "training.json")},
            self.logs() / "train" / f"{run.path}.log",
            partial(steps.train_model, identity["kind"], settings, corpus.path, run.seed, saves),
            stored_as=f"runs/{run.model}-{run.corpus}-{run.seed}",
            components=components(modules),
            needs=[*corpus.needs, corpus.need(), *(each.need() for each in follows)],
            follows=follows,
            on_device=True,
            reads=self.model_reads(run.model),
            relabel=partial(steps.relabel_run, run, self.carried(run)),
            tidy=partial(discard_checkpoints, saves),
        )

    @once
    def benchmark(self, name: str | None) -> Result:
        settings, folder = self.study.all_benchmarks[name], self.layout.scored(name)
        origin, tasks = settings.kind, settings.selected()
        in_place, identity = origin.in_place(settings), origin.identity(settings)
        modules = {"origin": type(origin).__module__}
        downloaded = folders_of(tasks) if origin.is_downloaded(settings) else []
        return Result(
            "download_benchmark" if in_place else "prepare_benchmark",
            digest(settings.origin, list(map(vars, tasks)), identity, identities(modules)),
            {x: folder / x for x in ("benchmark.json", *([] if in_place else ["benchmark"]))},
            self.logs(benchmark=name) / "prepare_benchmark.log",
            partial(steps.prepare_benchmark, settings),
            stored_as=f"benchmarks/{settings.origin}",
            components=components(modules),
            repeatable=True,
            reads=[(partial(origin.identity, settings), identity)],
            downloads=[Path(str(in_place), each, "state.json") for each in downloaded],
        )

    def data(self, name: str | None) -> Need:
        """A benchmark's record and its data, wherever those lie."""
        benchmark = self.benchmark(name)
        return benchmark.need()._replace(with_downloads=True)

    def prepared(self, name: str | None) -> steps.Prepared:
        settings, files = self.study.all_benchmarks[name], self.benchmark(name).files
        folder = settings.kind.in_place(settings) or files["benchmark"]
        return steps.Prepared(files["benchmark.json"], folder)

    def scored_on(
        self,
        name: str | None,
        needs: Sequence[Need] = (),
        follows: Sequence[Result] = (),
        reads: Reads = (),
    ) -> dict[str, Any]:
        """The inputs of a result that reads a benchmark's data, after those given."""
        benchmark = self.benchmark(name)
        return {
            "needs": [*needs, self.data(name)],
            "follows": [*follows, *([benchmark] if benchmark.downloads else [])],
            "reads": [*reads, *([] if "benchmark" in benchmark.files else benchmark.reads)],
        }

    @once
    def forecasting(self, model: str, benchmark: str | None) -> tuple[Any, dict[str, str]]:
        settings, origin = self.study.model(model), self.study.all_benchmarks[benchmark].origin
        modules = forecast_components(self.study.kind_of(model), settings.network.plain())
        return settings.forecast.on(origin).identity(), modules

    @once
    def scores(self, run: Run, benchmark: str | None) -> Result:
        trained, folder = self.run(run), self.layout.scores(run, benchmark)
        forecast, modules = self.forecasting(run.model, benchmark)
        data, progress = self.prepared(benchmark), folder / "all_results.csv.unfinished.json"
        return Result(
            "evaluate_model",
            digest(trained.key, forecast, self.benchmark(benchmark).key, identities(modules)),
            {name: folder / name for name in _SCORES},
            self.logs(benchmark=benchmark) / "evaluate" / f"{run.path}.log",
            partial(steps.evaluate_model, trained.path, self.carried(run), data, progress),
            stored_as=f"scores/{run.model}-{run.corpus}-{run.seed}",
            components=components(modules),
            on_device=True,
            relabel=partial(steps.relabel_scores, run.path),
            **self.scored_on(benchmark, [trained.need("model")], [trained], trained.reads),
        )

    @once
    def baseline(self, benchmark: str | None) -> Result:
        modules = {"scorer": "mixpick.benchmark.evaluation", "model": module_name(UNIT_PREDICTOR)}
        return Result(
            "evaluate_baseline",
            digest(UNIT, self.benchmark(benchmark).key, identities(modules)),
            {file: self.layout.baseline(benchmark) / file for file in _SCORES},
            self.logs(benchmark=benchmark) / "evaluate" / "baseline.log",
            partial(steps.evaluate_baseline, self.prepared(benchmark)),
            stored_as=f"scores/{UNIT}",
            components=components(modules),
            **self.scored_on(benchmark),
        )

    def references(self, benchmark: str | None) -> list[Result]:
        names = self.study.all_benchmarks[benchmark].scored_references
        return [self.reference(name, benchmark) for name in names]

    @once
    def reference(self, name: str, benchmark: str | None) -> Result:
        given = self.study.all_benchmarks[benchmark].scored_references[name]
        folder, contents = self.layout.reference(name, benchmark), partial(_contents_of, given)
        modules, found = {} if is_scores(given) else locate(given).components, contents()
        progress = folder / "all_results.csv.unfinished.json"
        return Result(
            "evaluate_reference",
            digest(found, self.benchmark(benchmark).key, identities(modules)),
            {file: folder / file for file in _SCORES},
            self.logs(benchmark=benchmark) / "evaluate" / "references" / f"{name}.log",
            partial(steps.evaluate_reference, given, self.prepared(benchmark), progress),
            stored_as=f"scores/{name}",
            components=components(modules),
            relabel=partial(steps.relabel_scores, name),
            **self.scored_on(benchmark, reads=[(contents, found)]),
        )
