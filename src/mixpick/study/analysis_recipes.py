"""The results that follow from a study's scores. They are cheap, so any change of code counts."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from mixpick.analysis.release import COMMIT, DOWNLOAD_FOLDER, released_paths, require_release
from mixpick.digests import digest, file_checksum
from mixpick.layout import RESULTS, Run
from mixpick.plugins import module_name
from mixpick.store.code import code_version
from mixpick.store.components import component
from mixpick.store.results import Need, Result
from mixpick.study import steps
from mixpick.study.once import once
from mixpick.study.recipes import Recipes


class AnalysisRecipes:
    def __init__(self, recipes: Recipes) -> None:
        self.recipes, self.study, self.layout = recipes, recipes.study, recipes.layout

    def _result(
        self,
        rule: str,
        function: str,
        path: Path,
        benchmark: str | None,
        needs: Sequence[Need],
        settings: Any = None,
        **arguments: Any,
    ) -> Result:
        """`function` takes the study's folder and the benchmark's name, and writes `path`."""
        code = code_version(module_name(function))
        arguments |= {"folder": self.layout.folder, "benchmark": benchmark}
        return Result(
            rule,
            digest(rule, [need.result.key for need in needs], settings, code),
            {path.name: path},
            self.recipes.logs(benchmark=benchmark) / "analysis" / f"{rule}.log",
            partial(steps.write_file, function, path.name, **arguments),
            needs=needs,
            follows=[need.result for need in needs if not need.result.repeatable],
        )

    def manifests(self) -> list[Result]:
        used = dict.fromkeys(
            (run.corpus, self.study.length_of(run.model)) for run in self.study.runs
        )
        return [self.recipes.corpus(*each) for each in used]

    def shards(self) -> list[Need]:
        used = self.study.windows_in_use.items()
        return [x for (name, length), n in used for x in self.recipes.shards(name, n, length)]

    @once
    def finished_runs(self) -> list[Need]:
        """All that the analysis reads, apart from windows."""
        study, recipes = self.study, self.recipes
        lengths = sorted({n for source, n in study.windows_in_use if recipes.holds_real([source])})
        return [
            *(recipes.run(run).need("training.json") for run in study.runs),
            *(recipes.scores(run, x).need() for x in study.all_benchmarks for run in study.runs),
            *(recipes.baseline(name).need() for name in study.all_benchmarks),
            *(x.need() for name in study.all_benchmarks for x in recipes.references(name)),
            *(recipes.benchmark(name).need("benchmark.json") for name in study.all_benchmarks),
            *(recipes.search.proposal(corpus).need() for corpus in study.learned),
            *(recipes.real(length).shards.need("audit.json") for length in lengths),
            *(manifest.need() for manifest in self.manifests()),
        ]

    @once
    def description(self) -> Result:
        needs = self.finished_runs()
        behind = with_inputs(need.result for need in needs)
        stored = {
            x.path.relative_to(self.layout.folder).as_posix(): x for x in behind if x.stored_as
        }
        code = [component(module) for module in sorted({x for y in behind for x in y.components})]
        edited = {x.module: [m for m in x.edited if m.startswith("mixpick.")] for x in code}
        provenance = {
            "keys": {name: result.key for name, result in sorted(stored.items())},
            "edited": {module: modules for module, modules in edited.items() if modules},
            "harmless": [each.module for each in code if each.identity != each.found],
        }
        description = self.study.description() | {"provenance": provenance}
        records = {name: result.record_path for name, result in stored.items()}
        return Result(
            "describe_study",
            digest(description, [need.result.key for need in needs]),
            {"study.json": self.layout.description},
            self.recipes.logs() / "describe_study.log",
            partial(steps.describe_study, description, records),
            needs=needs,
            follows=[need.result for need in needs if not need.result.repeatable],
        )

    def _scored(self, *more: Result) -> list[Need]:
        return [*self.finished_runs(), *(each.need() for each in (self.description(), *more))]

    def _statistics(self, benchmark: str | None, name: str) -> Path:
        return self.layout.scored(benchmark) / "statistics" / f"{name}.json"

    @once
    def scores(self, benchmark: str | None) -> Result:
        path = self.layout.scored(benchmark) / "scores.csv"
        function = "mixpick.analysis.study_folder:write_scores"
        return self._result("collect_scores", function, path, benchmark, self._scored())

    @once
    def _published(self) -> tuple[Path, str]:
        """The folder of the authors' results, and a digest of them."""
        if not (copy := self.study.analysis.published):
            return Path(DOWNLOAD_FOLDER), COMMIT
        require_release(copy)
        files = map(Path, released_paths(copy))
        return Path(copy), digest([file_checksum(file) for file in files if file.exists()])

    def published_files(self) -> list[str]:
        return released_paths(self.study.analysis.published)

    @once
    def comparisons(self, benchmark: str | None) -> Result:
        beside = self.study.analysis.beside_published
        folder, content = self._published() if beside else (None, None)
        return self._result(
            "compare_corpora",
            "mixpick.analysis.comparisons:write_comparisons",
            self._statistics(benchmark, "comparisons"),
            benchmark,
            self._scored(),
            content,
            published=folder,
        )

    @once
    def bootstrap(self, benchmark: str | None) -> Result:
        replicates = self.study.analysis.replicates
        return self._result(
            "resample_scores",
            "mixpick.analysis.bootstrap:write_bootstrap",
            self._statistics(benchmark, "bootstrap"),
            benchmark,
            self._scored(),
            replicates,
            replicates=replicates,
        )

    @once
    def features(self, benchmark: str | None) -> Result:
        windows = self.study.analysis.feature_windows
        return self._result(
            "measure_features",
            "mixpick.analysis.source_features:write_features",
            self._statistics(benchmark, "features"),
            benchmark,
            [*self._scored(), self.recipes.data(benchmark), *self.shards()],
            windows,
            data=self.recipes.prepared(benchmark),
            feature_windows=windows,
        )

    @once
    def tables(self, benchmark: str | None) -> Result:
        needs = self._scored(self.comparisons(benchmark), self.bootstrap(benchmark))
        function = "mixpick.report.tables.build:write_study_tables"
        path = self.layout.scored(benchmark) / "tables"
        return self._result("make_tables", function, path, benchmark, needs)

    @once
    def figures(self, benchmark: str | None) -> Result:
        needs = self._scored(self.comparisons(benchmark), self.features(benchmark))
        path = self.layout.scored(benchmark) / "figures"
        function = "mixpick.report.figures.build:write_figures"
        return self._result("make_figures", function, path, benchmark, needs)

    @once
    def report(self, benchmark: str | None) -> Result:
        shown = [benchmark] if benchmark else self.study.all_benchmarks
        parts = *map(self.comparisons, shown), self.bootstrap(benchmark), self.figures(benchmark)
        path = self.layout.scored(benchmark) / "report.html"
        function = "mixpick.report.study_page:write_report"
        return self._result("make_report", function, path, benchmark, self._scored(*parts))

    @once
    def published_tables(self) -> Result:
        (folder, content), replicates = self._published(), self.study.analysis.replicates
        function = "mixpick.report.command:tables_command"
        return Result(
            "make_published_tables",
            digest(content, replicates, code_version(module_name(function))),
            {"published": RESULTS / "published"},
            self.recipes.logs() / "analysis" / "make_published_tables.log",
            partial(steps.write_file, function, "published", results=folder, replicates=replicates),
        )

    @once
    def crosscheck(self, run: Run) -> Result:
        trained, scores = self.recipes.run(run), self.recipes.scores(run, None)
        function, most = (
            "mixpick.benchmark.crosscheck.compare:crosscheck",
            self.study.crosscheck.most_forecasts,
        )
        step = partial(
            steps.write_file,
            function,
            "crosscheck.csv",
            model=self.study.kind_of(run.model),
            folder=trained.path,
            results=scores.path,
            benchmark=self.recipes.prepared(None),
            forecast=self.recipes.carried(run).settings,
            most_forecasts=most,
        )
        result = Result(
            "crosscheck_model",
            digest(scores.key, most, code_version(module_name(function))),
            {"crosscheck.csv": self.layout.run(run) / "crosscheck.csv"},
            self.recipes.logs() / "crosscheck" / f"{run.path}.log",
            partial(steps.on_device, step),
            on_device=True,
        )
        needs = [trained.need("model"), scores.need()]
        return replace(result, **self.recipes.scored_on(None, needs, [trained, scores]))


def with_inputs(results: Iterable[Result]) -> list[Result]:
    """`results` and all that they are made from, each after its inputs."""
    found: dict[Result, None] = {}

    def visit(result: Result) -> None:
        if result not in found:
            for need in result.needs:
                visit(need.result)
            found[result] = None

    for result in results:
        visit(result)
    return list(found)
