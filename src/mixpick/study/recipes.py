"""The results of a study, from shards to scores: the key of each, its files and its inputs."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial, wraps
from pathlib import Path
from typing import Any, TypeVar

from mixpick.benchmark.registry import BASELINES
from mixpick.benchmark.tasks import folders_of
from mixpick.digests import digest, file_checksum
from mixpick.layout import RESULTS, Layout, Run
from mixpick.models.carried import Carried
from mixpick.models.registry import forecast_components, training_components
from mixpick.plugins import module_name
from mixpick.store.code import files_named_in
from mixpick.store.components import components, identities
from mixpick.store.entries import Store
from mixpick.store.results import Need, Reads, Result
from mixpick.study import steps
from mixpick.study.cuts import Cuts
from mixpick.study.real_recipes import RealRecipes, RealReference
from mixpick.study.schema import Study
from mixpick.training.checkpoints import discard_checkpoints

_Method = TypeVar("_Method", bound=Callable[..., Any])
_SCORES = ("all_results.csv", "evaluation.json")


def once(method: _Method) -> _Method:
    """Equal arguments give the very same result, by which a plan knows it."""

    @wraps(method)
    def remembering(self: Any, *arguments: Any) -> Any:
        known = vars(self).setdefault("_known", {})
        if (method, arguments) not in known:
            known[method, arguments] = method(self, *arguments)
        return known[method, arguments]

    return remembering  # type: ignore[return-value]


def forget(owner: object) -> None:
    """Have its `once` methods answer afresh."""
    vars(owner).pop("_known", None)


def _reads_of(options: Any) -> Reads:
    return [(partial(file_checksum, file), file_checksum(file)) for file in files_named_in(options)]


def _checksums(reads: Reads) -> list[str]:
    return [found for _, found in reads]


class Recipes:
    """No name that a study gives to a model, a corpus or a benchmark is part of a stored key."""

    def __init__(self, study: Study) -> None:
        self.study, self.layout = study, Layout(RESULTS / study.name)
        self.store = Store(Path(study.cluster.store).expanduser())
        self.cuts = Cuts(self)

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
        source = self.study.sources[name]
        recipe = source.identity(), length, self.study.seed, identities(source.components())
        return digest(*recipe, *_checksums(self._source_reads(name)))

    @once
    def _source_reads(self, name: str) -> Reads:
        own = self.study.own_generators.get(name)
        return _reads_of(own.options if own else None)

    @once
    def _model_reads(self, model: str) -> Reads:
        own = self.study.own_models.get(model)
        return _reads_of(own.network.options if own else None)

    @once
    def shard(self, name: str, number: int, length: int) -> Result:
        source, rows = self.study.sources[name], self.study.shard_rows(number)
        reads = self._source_reads(name)
        code = digest(identities(source.components()), *_checksums(reads))
        return Result(
            "generate_own_shard" if name in self.study.own_generators else "generate_shard",
            digest(self.source_key(name, length), rows.start, rows.stop),
            {steps.SHARD: self.layout.shard(name, number, self.other_length(length))},
            self.logs(length) / "generate" / name / f"{number:05d}.log",
            partial(steps.draw_shard, source, rows, length=length, seed=self.study.seed, code=code),
            stored_as=f"shards/{name}",
            components=components(source.components()),
            repeatable=True,
            reads=reads,
        )

    def shards(self, name: str, count: int, length: int) -> list[Need]:
        """Those that hold a source's first `count` windows."""
        numbers = range(self.study.shard_count(count))
        if name == "real":
            return [self.real(length).shards.need(*(f"{number:05d}.arrow" for number in numbers))]
        return [self.shard(name, number, length).need() for number in numbers]

    def _windows(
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
        _, needs, shards = self._windows(counts, length)
        wanted: Any = counts
        if name in self.study.learned:
            needs.append(self.proposal(name).need("proposal.json"))
            wanted = self.proposal(name).path, self.study.windows
        return Result(
            "build_learned_corpus" if name in self.study.learned else "build_corpus",
            digest(counts, [need.result.key for need in needs]),
            {path.name: path},
            self.logs(length) / "corpora" / f"{name}.log",
            partial(steps.build_corpus, path, wanted, shards),
            needs=needs,
            follows=[need.result for need in needs],  # It lists the recipe that each shard has.
            repeatable=True,
        )

    @once
    def _training(self, model: str) -> tuple[dict[str, Any], dict[str, str]]:
        settings, kind = self.study.model(model), self.study.kind_of(model)
        groups = {"network": settings.network.identity(), "training": settings.training.identity()}
        identity: dict[str, Any] = {"kind": kind, **groups}
        if files := _checksums(self._model_reads(model)):
            identity["files"] = files
        return identity, training_components(kind, groups["network"])

    def _progress(self, model: str, folder: Path) -> Path:
        """Where it saves checkpoints, whose own names do not tell its files' contents apart."""
        files = _checksums(self._model_reads(model))
        return folder / f".{digest(files)}" if files else folder

    def carried(self, run: Run) -> Carried:
        return Carried(self.study.model(run.model).forecast.plain(), run.seed)

    @once
    def run(self, run: Run) -> Result:
        study, folder = self.study, self.layout.run(run)
        length, counts = study.length_of(run.model), study.counts(run.corpus)
        (identity, modules), corpus = self._training(run.model), self.corpus(run.corpus, length)
        follows = list(self.real(length).follows) if "real" in counts else []
        windows: list[Any] = [(self.source_key(x, length), counts[x]) for x in sorted(counts)]
        if run.corpus in study.learned:
            follows.append(self.proposal(run.corpus))
            windows.append(self.proposal(run.corpus).key)
        settings = study.model(run.model).model_dump(mode="json", include={"network", "training"})
        saves = self._progress(run.model, folder)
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
            reads=self._model_reads(run.model),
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
    def _forecasting(self, model: str, benchmark: str | None) -> tuple[Any, dict[str, str]]:
        settings, origin = self.study.model(model), self.study.all_benchmarks[benchmark].origin
        modules = forecast_components(self.study.kind_of(model), settings.network.plain())
        return settings.forecast.on(origin).identity(), modules

    @once
    def scores(self, run: Run, benchmark: str | None) -> Result:
        trained, folder = self.run(run), self.layout.scores(run, benchmark)
        forecast, modules = self._forecasting(run.model, benchmark)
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
            relabel=partial(steps.relabel_scores, run),
            **self.scored_on(benchmark, [trained.need("model")], [trained], trained.reads),
        )

    @once
    def baseline(self, benchmark: str | None) -> Result:
        name = "seasonal-naive"
        modules = {"scorer": "mixpick.benchmark.evaluation", "model": module_name(BASELINES[name])}
        return Result(
            "evaluate_baseline",
            digest(name, self.benchmark(benchmark).key, identities(modules)),
            {file: self.layout.baseline(benchmark) / file for file in _SCORES},
            self.logs(benchmark=benchmark) / "evaluate" / "baseline.log",
            partial(steps.evaluate_baseline, name, self.prepared(benchmark)),
            stored_as=f"scores/{name}",
            components=components(modules),
            **self.scored_on(benchmark),
        )

    @once
    def proxy(self, model: str, index: int) -> Result:
        study, search = self.study, self.study.search
        assert search is not None
        settings = search.proxy_settings(study.model(model))
        budget = settings["training"]
        windows = min(study.windows, budget["steps"] * budget["batch"])
        counts = dict.fromkeys(search.over, windows)
        sources, needs, shards = self._windows(counts, study.length_of(model))
        identity, trainer = self._training(model)
        forecast, scorer = self._forecasting(model, None)
        modules = (
            {"proxy": "mixpick.search.proxy", "forecaster": scorer["model"]} | scorer | trainer
        )
        path = self.layout.search / "proxies" / model / f"{index}.json"
        options = {"index": index, "windows": windows, "seed": study.seed}
        options["validation_series"] = search.validation_series
        recipe = identity, forecast, search.steps_share, list(shards), sources, options
        step = partial(
            steps.write_file,
            "mixpick.search.proxy:run_proxy",
            "scores.json",
            model=identity["kind"],
            settings=settings,
            shards=shards,
            benchmark=self.prepared(None),
            work=self._progress(model, path.with_suffix(".unfinished")),
            **options,
        )
        return Result(
            "run_proxy",
            digest(recipe, self.benchmark(None).key, identities(modules)),
            {"scores.json": path},
            self.logs() / "search" / model / f"{index}.log",
            partial(steps.on_device, step),
            stored_as=f"proxies/{model}-{index}",
            components=components(modules),
            on_device=True,
            **self.scored_on(None, needs, reads=self._model_reads(model)),
        )

    @once
    def proposal(self, corpus: str) -> Result:
        assert self.study.search is not None
        (model, goal), modules = self.study.learned[corpus], {"fit": "mixpick.search.proposal"}
        proxies = [self.proxy(model, index) for index in range(self.study.search.proxies)]
        tasks = [task.key for task in goal.select(self.study.benchmark.selected())]
        arguments = {"corpus": corpus, "proxies": [each.path for each in proxies], "tasks": tasks}
        return Result(
            "propose_mixture",
            digest(corpus, [each.key for each in proxies], tasks, identities(modules)),
            {f"proposal.{x}": self.layout.search / f"{corpus}.{x}" for x in ("json", "yaml")},
            self.logs() / "search" / f"{corpus}.log",
            partial(steps.write_file, f"{modules['fit']}:propose", "proposal.json", **arguments),
            stored_as=f"proposals/{corpus}",
            components=components(modules),
            needs=[each.need() for each in proxies],
            follows=proxies,
        )
