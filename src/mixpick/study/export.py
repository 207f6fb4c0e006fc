"""A study's corpora outside the workflow, at any count and length."""

import os

from mixpick.corpus.shards import StoredWindows
from mixpick.errors import MixpickError
from mixpick.files import PathLike, read_json
from mixpick.generators.catalogue import Mixture, parts_of
from mixpick.generators.sampling import Sampler, check_length
from mixpick.logs import logger
from mixpick.store.results import Result, read_record
from mixpick.study.loading import load_study
from mixpick.study.recipes import Recipes
from mixpick.study.schema import Study


def open_sampler(
    study: Study | PathLike, name: Mixture, length: int | None, seed: int | None
) -> Sampler:
    if not isinstance(study, Study | str | os.PathLike | list | tuple):
        raise MixpickError(f"study must be a name, a file or a loaded study, got {study!r}")
    study = study if isinstance(study, Study) else load_study(study)
    length = check_length(study.length if length is None else length)
    named = [part for part, _ in parts_of(name) if isinstance(part, str)]
    learned = {part: _learned_weights(study, part) for part in named if part in study.learned}
    source = study.catalogue.mixed(name, learned)
    real = _real_windows(study, length).fill if source.real_share else None
    return Sampler(source, length, study.seed if seed is None else seed, real)


def _learned_weights(study: Study, corpus: str) -> dict[str, float]:
    proposal = Recipes(study).search.proposal(corpus)
    return read_json(_require_made([proposal], f"the search for {corpus}").path)["weights"]


def _real_windows(study: Study, length: int) -> StoredWindows:
    """From the shortest shards that are long enough, or else the longest."""
    recipes, lengths = Recipes(study), {study.length, *map(study.length_of, study.model_names)}
    by_fit = sorted(lengths, key=lambda each: (each < length, abs(each - length)))
    made = {recipes.real(each).shards: each for each in by_fit}
    shards = _require_made(list(made), "its real windows")
    if made[shards] < length:
        logger.warning("The study's real windows have %d points, so NaN pads them.", made[shards])
    return StoredWindows([path for name, path in shards.files.items() if name.endswith(".arrow")])


def _require_made(results: list[Result], what: str) -> Result:
    """The first that is up to date. Older real windows could hold what is now a test period."""
    for result in results:
        record = read_record(result.record_path)
        if record and record.key == result.key and all(x.exists() for x in result.files.values()):
            return result
    raise MixpickError(
        f"the study has yet to make {what} here: run `mixpick run STUDY {results[0].path}`"
    )
