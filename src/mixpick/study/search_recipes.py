"""The results of a search: its proxies, their real windows, and its proposals."""

from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from mixpick.digests import digest
from mixpick.generators.shares import blend
from mixpick.layout import Layout
from mixpick.search.design import proxy_weights
from mixpick.store.components import components, identities
from mixpick.store.results import Need, Result
from mixpick.study import steps
from mixpick.study.once import once
from mixpick.study.real_recipes import RealRecipes
from mixpick.weights import apportion

if TYPE_CHECKING:
    from mixpick.study.recipes import Recipes


class SearchRecipes:
    def __init__(self, recipes: "Recipes") -> None:
        self.recipes, self.study, self.layout = recipes, recipes.study, recipes.layout

    def parts(self) -> dict[str, dict[str, str]]:
        """What the names in a proposal stand for."""
        over = self.study.search.over if self.study.search else ()
        return {x: {y: str(share) for y, share in self.study.shares[x].items()} for x in over}

    @once
    def shard(self, name: str, length: int) -> Result:
        """A source that holds real data, which here ends before the validation windows."""
        other = self.recipes.other_length(length)
        path = Layout(self.layout.search).shard(name, 0, other)
        log = Layout(self.recipes.logs() / "search").windows(other) / "shards" / f"{name}.log"
        if name == "real":
            return RealRecipes(self.recipes, length).before_validation(path, log)
        real = self.shard("real", length)
        drawn, rows = self.recipes.drawn(name, length, [real.path]), range(self.study.windows)
        return Result(
            "sample_for_search",
            digest(self.recipes.source_key(name, length), real.key),
            {steps.SHARD: path},
            log,
            partial(steps.draw_shard, drawn, rows),
            components=components(self.recipes.drawing(name)),
            needs=[real.need()],
            reads=self.recipes.source_reads(name),
            repeatable=True,
        )

    def _proxy_windows(
        self, counts: Mapping[str, int], length: int
    ) -> tuple[list[tuple[str, int]], list[Need], dict[str, list[Path]]]:
        """As `Recipes.windows`. A built-in pool shares no series with a built-in benchmark."""
        origin = self.study.real.origin
        is_guarded = origin == "own" or (origin, self.study.benchmark.origin) == ("embedded", "own")
        early = {
            x: self.shard(x, length) for x in counts if is_guarded and self.recipes.holds_real([x])
        }
        keys, needs, shards = self.recipes.windows(
            {x: counts[x] for x in counts if x not in early}, length
        )
        return (
            keys + [(shard.key, counts[name]) for name, shard in early.items()],
            needs + [shard.need() for shard in early.values()],
            shards | {name: [shard.path] for name, shard in early.items()},
        )

    @once
    def proxy(self, model: str, index: int) -> Result:
        study, search = self.study, self.study.search
        assert search is not None
        settings, length = search.proxy_settings(study.model(model)), study.length_of(model)
        budget = settings["training"]
        windows = min(study.windows, budget["steps"] * budget["batch"])
        weights = proxy_weights(search.prior_shares(), study.seed, index)
        counts = apportion(blend(weights, study.shares), windows)
        counts = {name: counts[name] for name in sorted(counts) if counts[name]}
        sources, needs, shards = self._proxy_windows(counts, length)
        follows = self.recipes.real_follows(counts, length)
        identity, trainer = self.recipes.training(model)
        forecast, scorer = self.recipes.forecasting(model, None)
        modules = (
            {"proxy": "mixpick.search.proxy", "forecaster": scorer["model"]} | scorer | trainer
        )
        path = self.layout.search / "proxies" / model / f"{index}.json"
        options = {"weights": weights, "counts": counts, "seeds": search.seeds or [study.seed]}
        options |= {"validation_series": search.validation_series}
        recipe = identity, forecast, search.steps_share, list(shards), sources, options
        step = partial(
            steps.write_file,
            "mixpick.search.proxy:run_proxy",
            "scores.json",
            model=identity["kind"],
            settings=settings,
            shards=shards,
            benchmark=self.recipes.prepared(None),
            work=self.recipes.progress(model, path.with_suffix(".unfinished")),
            **options,
        )
        return Result(
            "run_proxy",
            digest(recipe, self.recipes.benchmark(None).key, identities(modules)),
            {"scores.json": path},
            self.recipes.logs() / "search" / model / f"{index}.log",
            partial(steps.on_device, step),
            stored_as=f"proxies/{model}-{index}",
            components=components(modules),
            on_device=True,
            **self.recipes.scored_on(
                None,
                [*needs, *(each.need() for each in follows)],
                follows,
                self.recipes.model_reads(model),
            ),
        )

    @once
    def proposal(self, corpus: str) -> Result:
        assert self.study.search is not None
        (model, goal), modules = self.study.learned[corpus], {"fit": "mixpick.search.proposal"}
        search, model = self.study.search, self.study.proxy_model(model)
        proxies = [self.proxy(model, index) for index in range(search.proxies)]
        tasks = [task.key for task in goal.select(self.study.benchmark.selected())]
        arguments = {"corpus": corpus, "proxies": [each.path for each in proxies], "tasks": tasks}
        prior = {"prior": search.prior_shares(), "pull": search.pull}
        return Result(
            "propose_mixture",
            digest(corpus, [each.key for each in proxies], tasks, prior, identities(modules)),
            {f"proposal.{x}": self.layout.search / f"{corpus}.{x}" for x in ("json", "yaml")},
            self.recipes.logs() / "search" / f"{corpus}.log",
            partial(
                steps.write_file, f"{modules['fit']}:propose", "proposal.json", **arguments, **prior
            ),
            stored_as=f"proposals/{corpus}",
            components=components(modules),
            needs=[each.need() for each in proxies],
            follows=proxies,
        )
