"""Giving keys to the results of release 0.1.0, which had none. This only reads.

Each result gets one of three verdicts. What its records vouch for joins the store. What they
contradict is made again. The rest is kept, flagged with the reason, and never shared.
"""

import tempfile
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from mixpick.digests import digest, file_checksum, folder_digest
from mixpick.errors import MixpickError
from mixpick.files import read_json
from mixpick.generators.sources import Family, Function
from mixpick.layout import Run
from mixpick.models.registry import OWN
from mixpick.plugins import module_name
from mixpick.store.release_0_1 import own_code, released_code, snakemakes_notes
from mixpick.store.results import Machine, Record, Result
from mixpick.study.once import once
from mixpick.study.real_recipes import RealRecipes
from mixpick.study.recipes import Recipes
from mixpick.study.schema import Study

Verdict = str | None
"""`VOUCHED`, the reason for a doubt, or None if it is not this result."""
VOUCHED = ""
_OTHER_CODE = "the code that made it was edited, or has been since"
_NO_NOTES = "Snakemake has no record of how it was made"
_OWN_FILES = "its options name a file, whose content was not recorded"
_SEARCHED = "it comes from a search, whose proxy runs left no record"


def take_over(recipes: Recipes) -> dict[Path, Record]:
    """The records to write, by their paths."""
    if not any((recipes.layout.folder / name).is_dir() for name in ("runs", "shards", "real")):
        return {}
    records: dict[Path, Record] = {}
    samples: dict[str, list[str]] = {}
    # The study may have been edited since, or be run in part, and the rest must not be lost.
    for each in filter(None, [_as_recorded(recipes), recipes]):
        # Should the data that it named be gone, the present study is all that counts.
        with suppress(*([] if each is recipes else [MixpickError, OSError])):
            old = _OldStudy(each, samples)
            for result, verdict in old.verdicts():
                known = records.get(result.record_path)
                if verdict is not None and (not known or (known.unverified and not verdict)):
                    records[result.record_path] = old.record(result, verdict)
    return records


def _as_recorded(recipes: Recipes) -> Recipes | None:
    now = recipes.study
    with suppress(MixpickError):
        settings = read_json(recipes.layout.description)["settings"]
        for name, model in settings["models"].items():
            if model and name in now.models:  # For the forecast settings that are new.
                model["forecast"] = now.models[name].forecast.plain() | model["forecast"]
        return Recipes(Study.parse(settings | {"name": now.name, "cluster": now.cluster.plain()}))
    return None


def _weakest(verdicts: Iterable[Verdict]) -> Verdict:
    found = list(verdicts)
    return None if None in found else next(filter(None, found), VOUCHED)


def _if(holds: bool, otherwise: Verdict = None) -> Verdict:
    return VOUCHED if holds else otherwise


def _in_order(*paths: Path) -> bool:
    times = [path.stat().st_mtime for path in paths if path.exists()]
    return times == sorted(times)


def _made_from(source: Path, output: Path, seconds: float) -> bool:
    """Whether the work fits between their times. A copy's are in some order too, but close."""
    return not source.exists() or output.stat().st_mtime - source.stat().st_mtime >= seconds


def _noted(output: Path, settings: Iterable[Any], code: Iterable[Any] = ()) -> Verdict:
    """Whether Snakemake ran the job with these params."""
    if not (notes := snakemakes_notes(output)):
        return _NO_NOTES
    has = [set(map(repr, values)) <= set(notes["params"]) for values in (settings, code)]
    return _weakest([_if(has[0]), _if(has[1], _OTHER_CODE)])


def _versions(result: Result, made_by_released_code: bool) -> Verdict:
    """An edit that came after the result must rerun it, as must a release that changes it."""
    ours = [x for module, x in result.components.items() if module.startswith("mixpick.")]
    if any(identity.partition("+")[0] != "1" for identity in ours):
        return None
    if not made_by_released_code:
        return _OTHER_CODE
    names_files = result.rule in ("generate_own_shard", "train_model") and bool(result.reads)
    return _weakest([_if(set(ours) <= {"1"}), _if(not names_files, _OWN_FILES)])


class _OldStudy:
    def __init__(self, recipes: Recipes, samples: dict[str, list[str]]) -> None:
        self.recipes, self.study, self._samples = recipes, recipes.study, samples
        self.length = self.study.length
        described = recipes.layout.description
        self._described = read_json(described)["settings"] if described.exists() else {}

    def verdicts(self) -> Iterator[tuple[Result, Verdict]]:
        for result, judge, *arguments in self._candidates():
            if not result.record_path.exists() and any(map(Path.exists, result.files.values())):
                try:
                    yield result, judge(*arguments)
                except (MixpickError, OSError, KeyError):  # Its files are damaged, or lack a part.
                    continue

    def _candidates(self) -> Iterator[tuple[Any, ...]]:
        study, recipes = self.study, self.recipes
        runs = [run for run in study.runs if study.length_of(run.model) == self.length]
        for corpus in dict.fromkeys(run.corpus for run in runs):
            yield recipes.corpus(corpus, self.length), self.corpus, corpus
        for name, length in study.windows_in_use:
            if name == "real" and length == self.length:
                shards = recipes.real(length).shards
                yield shards, self.real
                # The plan and the samples of a pool, which may have taken days to download.
                pool = shards.needs if shards.rule == "assemble_real" else ()
                yield from ((need.result, self.pool) for need in pool)
            elif length == self.length:
                for number in range(study.shard_count()):
                    yield recipes.shard(name, number, length), self.shard, name, number
        yield recipes.benchmark(None), lambda: None if self.benchmark() else self.benchmark()
        yield recipes.baseline(None), self.baseline
        for corpus, (model, _) in study.learned.items():
            proxies = [need.result for need in recipes.search.proposal(corpus).needs]
            for result in (*proxies, recipes.search.proposal(corpus)):
                yield result, self.search, model
        for run in runs:
            yield recipes.run(run), self.run, run
            yield recipes.scores(run, None), self.scores, run

    def record(self, result: Result, verdict: str) -> Record:
        followed = [Record.of(each, each.files, None, []).content for each in result.follows]
        precision = None
        if result.on_device:  # A run was scored on the kind of device that trained it.
            training = result.path.with_name("training.json")
            precision = read_json(training)["precision"] if training.exists() else "fp32"
        return Record.of(result, result.files, precision, followed, verdict or None)

    def _was(self, *keys: str) -> bool:
        """Whether study.json, which was checked against the results, has the study's settings."""
        now = self.study.plain()
        return all(_agree(self._described.get(key), now[key]) for key in keys)

    def _shard_recipe(self, name: str, number: int) -> dict[str, Any]:
        source, start = self.study.catalogue.source(name), self.study.shard_rows(number).start
        recipe = {"name": name, "length": self.length, "seed": self.study.seed, "start": start}
        if isinstance(source, Function):
            code = own_code("generators", module_name(source.reference))
            return recipe | source.identity() | {"code": code}
        assert isinstance(source, Family)
        code = released_code()["generators"][name]
        return recipe | {"settings": {name: source.ranges.identity()}, "code": code}

    @once
    def shard(self, name: str, number: int) -> Verdict:
        from mixpick.corpus.shards import open_shard

        result, wanted = (
            self.recipes.shard(name, number, self.length),
            self._shard_recipe(name, number),
        )
        shard = open_shard(result.path)
        same_settings = shard.recipe | {"code": wanted["code"]} == wanted
        is_whole = len(shard) == len(self.study.shard_rows(number))
        return _weakest(
            [_if(same_settings and is_whole), _versions(result, shard.recipe == wanted)]
        )

    def _sampled_again(self) -> list[str]:
        """A digest of each shard's recipe, which holds a checksum of the windows."""
        from mixpick.corpus.shards import open_shard

        result = self.recipes.real(self.length).shards
        if result.key not in self._samples and result.make:
            with tempfile.TemporaryDirectory() as scratch:
                result.make(Path(scratch), Machine())
                shards = sorted(Path(scratch).glob("*.arrow"))
                self._samples[result.key] = [digest(open_shard(x).recipe) for x in shards]
        return self._samples[result.key]

    @once
    def pool(self) -> Verdict:
        real, code = self.study.real, released_code()["real"]
        recipes, shards = (
            RealRecipes(self.recipes, self.length),
            self.recipes.real(self.length).shards,
        )
        plan, audit = shards.needs[0].result, shards.path
        if copy := real.local_copy():
            data: list[Any] = [folder_digest(copy, self.study.real_datasets)]
        else:
            data = [real.revision, real.index, real.download_gb]
        noted = _noted(plan.path, [recipes.request, *data], [code["planning"]])
        if noted == _NO_NOTES and not self._was("real", "windows", "length", "seed"):
            return None
        samples = [need.result.path for need in shards.needs[1:] if need.result.path.exists()]
        steps = [(x, "sampling") for x in samples] + [(audit, "assembly")] * audit.exists()
        later = [_noted(path, [], [code[step]]) for path, step in steps]
        is_in_order = all(_in_order(plan.path, path) for path, _ in steps)
        verdict = _weakest([noted, *later, _if(is_in_order, _NO_NOTES)])
        return _weakest([verdict, *(_versions(x, verdict != _OTHER_CODE) for x in (plan, shards))])

    @once
    def real(self) -> Verdict:
        from mixpick.corpus.shards import open_shard

        result = self.recipes.real(self.length).shards
        paths = [path for path in result.files.values() if path.suffix == ".arrow"]
        shards = {number: open_shard(path) for number, path in enumerate(paths) if path.exists()}
        if any(len(shard) != len(self.study.shard_rows(n)) for n, shard in shards.items()):
            return None
        if result.rule == "assemble_real":
            return self.pool()
        if not shards:  # Only a manifest could tell which windows the audit is of.
            return None
        return _if(all(digest(x.recipe) == self._sampled_again()[n] for n, x in shards.items()))

    def _part(self, part: dict[str, Any], manifest: Path) -> Verdict:
        from mixpick.corpus.shards import open_shard

        name, path = part["source"], manifest.parent / part["shard"]
        number = int(path.stem)
        is_there = path.exists() and digest(open_shard(path).recipe) == part["recipe"]
        if name == "real":
            result = self.recipes.real(self.length).shards
            if result.rule != "assemble_real":
                return _if(self._sampled_again()[number : number + 1] == [part["recipe"]])
            is_its_own = is_there or (not path.exists() and _in_order(result.path, manifest))
            return self.pool() if is_its_own else None
        result = self.recipes.shard(name, number, self.length)
        if part["recipe"] == digest(self._shard_recipe(name, number)):
            return _versions(result, made_by_released_code=True)
        if is_there:
            return self.shard(name, number)
        is_described = self._was("generators", "own_generators", "length", "seed")
        return _versions(result, made_by_released_code=False) if is_described else None

    @once
    def corpus(self, name: str) -> Verdict:
        path = self.recipes.corpus(name, self.length).path
        parts, counts = read_json(path)["parts"], dict.fromkeys(self.study.counts(name), 0)
        for part in parts:
            counts[part["source"]] += part["rows"]
        if name in self.study.learned:
            composition = self.search(self.study.learned[name][0])
        else:
            composition = _if(counts == self.study.counts(name))
        return _weakest([composition, *(self._part(part, path) for part in parts)])

    def search(self, model: str) -> Verdict:
        groups = "search", "models", "own_models", "generators", "own_generators", "benchmark"
        return _SEARCHED if self._was(*groups, "windows", "length", "seed") else None

    def _code(self, part: str, model: str) -> str:
        if (kind := self.study.kind_of(model)) != OWN:
            return released_code()[part][kind]
        return own_code(part, module_name(self.study.own_models[model].network.implementation))

    @once
    def run(self, run: Run) -> Verdict:
        result, model = self.recipes.run(run), self.study.model(run.model)
        path, manifest = result.files["training.json"], self.recipes.corpus(run.corpus, self.length)
        record = read_json(path)
        wanted = {
            "settings": {
                "network": model.network.identity(),
                "training": model.training.identity(),
            },
            "seed": run.seed,
            "corpus_windows": self.study.windows,
            "window_length": self.length,
        }
        if "components" in record or any(record[key] != wanted[key] for key in wanted):
            return None
        notes = snakemakes_notes(path) or {"input_checksums": {}}
        if noted := notes["input_checksums"].get(manifest.path.as_posix()):
            its_corpus = _if(noted.rpartition(":")[2] == file_checksum(manifest.path))
        else:
            its_corpus = _if(_made_from(manifest.path, path, record["seconds"]), _NO_NOTES)
        versions = _versions(result, record["code"] == self._code("training", run.model))
        return _weakest([versions, its_corpus, self.corpus(run.corpus)])

    @once
    def benchmark(self) -> Verdict:
        result, settings = self.recipes.benchmark(None), self.study.benchmark
        record = read_json(result.path)
        tasks = [task.key for task in settings.selected()]
        noted = _noted(result.path, settings.kind.identity(settings).values())
        if noted == _NO_NOTES and not self._was("benchmark"):
            return None
        is_same = (record["origin"], list(record["tasks"])) == (settings.origin, tasks)
        return _weakest([_if(is_same), noted, _versions(result, made_by_released_code=True)])

    def _scored(self, result: Result, code: Any, *inputs: Path) -> Verdict:
        noted = _noted(result.path, [], [code])
        # After a kill, that release could leave the scores of one model beside a newer one.
        inputs = (*inputs, self.recipes.benchmark(None).path)
        seconds = read_json(result.files["evaluation.json"])["seconds"]
        is_fresh = all(_made_from(path, result.path, seconds) for path in inputs)
        versions = _versions(result, noted != _OTHER_CODE)
        return _weakest([_if(is_fresh), noted, versions, self.benchmark()])

    def baseline(self) -> Verdict:
        verdict = self._scored(self.recipes.baseline(None), released_code()["baseline"])
        return None if verdict else verdict  # In doubt it is cheaper to score it than to flag it.

    def scores(self, run: Run) -> Verdict:
        result, trained = self.recipes.scores(run, None), self.recipes.run(run)
        wanted = self.study.model(run.model).forecast.on(self.study.benchmark.origin).identity()
        if read_json(result.files["evaluation.json"])["forecast"] != wanted:
            return None
        code = [released_code()["scorer"], self._code("forecasting", run.model)]
        weights = trained.path / "model.safetensors", trained.files["training.json"]
        return _weakest([self.run(run), self._scored(result, code, *weights)])


def _agree(old: Any, new: Any) -> bool:
    """A setting that only the new release has is no difference, nor is a model that is off."""
    if isinstance(old, dict) and isinstance(new, dict):
        return all(_agree(value, new.get(key)) for key, value in old.items())
    return old == new
