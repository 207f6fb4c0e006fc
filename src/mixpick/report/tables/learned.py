"""The mixtures that the search proposed, and how they did on the test windows."""

from collections.abc import Iterator

from mixpick.analysis.comparisons import Comparisons
from mixpick.analysis.learned import Trial
from mixpick.analysis.results import EVEN_MIXTURE, Kind, Learned, Results
from mixpick.formatting import listed
from mixpick.report.tables.ranking import VERDICT_COLUMNS, method_note, verdict_cells
from mixpick.report.tables.scores import UNIT
from mixpick.report.tables.table import NOTHING, Cell, Row, Table, change, count, number

_LITTLE_EXPLAINED = 0.1


def tables(results: Results, comparisons: Comparisons) -> Iterator[Table]:
    if results.learned:
        yield _scores(results, comparisons.learned)
        yield _weights(results)


def _scores(results: Results, trials: list[Trial]) -> Table:
    rows: list[Row] = [
        [trial.corpus, _scope(results, trial), count(trial.tasks), *cells]
        for trial in trials
        for cells in _against_rivals(trial)
    ]
    notes = [_summary(name, learned) for name, learned in results.learned.items()]
    if not any(corpus.kind is Kind.BLEND for corpus in results.fixed.corpora.values()):
        notes.append("The study has no fixed blend of real and synthetic data to compare with.")
    notes += [
        f"The goal of {trial.corpus} holds one data set, so its intervals account for seeds only."
        for trial in trials
        if trial.on_goal and trial.datasets == 1
    ]
    family = f"{EVEN_MIXTURE} and all fixed blends, since the best is picked on these scores"
    return Table(
        "learned",
        "Learned mixtures",
        "Each was chosen on validation windows, and is scored here on the test windows: against "
        f"{EVEN_MIXTURE}, and against the fixed blend that is best on the row's tasks. {UNIT} "
        f"Below zero, the learned mixture has the lower error. {method_note(results, family)}",
        ["Corpus", "Tasks", "N", "CRPS", "Against", "Its CRPS", *VERDICT_COLUMNS],
        rows,
        notes,
        grouped=True,
    )


def _scope(results: Results, trial: Trial) -> str:
    goal = results.learned[trial.corpus].goal
    labels = (" or ".join(wanted) for key in ("domains", "terms") if (wanted := goal.get(key)))
    return f"goal: {', '.join(labels)}" if trial.on_goal else "all"


def _against_rivals(trial: Trial) -> Iterator[list[Cell]]:
    own = number(trial.crps[trial.corpus])
    for each in trial.against:
        yield [own, Cell(each.b), number(trial.crps[each.b]), *verdict_cells(each)]
    if not trial.against:
        yield [own, *[NOTHING] * (2 + len(VERDICT_COLUMNS))]


def _summary(name: str, learned: Learned) -> str:
    weights = sorted(learned.proposal["weights"].items(), key=lambda item: -item[1])
    text = f"{name} is {listed((f'{source} {weight:.1%}' for source, weight in weights), 50)}."
    if learned.proposal["explained"] < _LITTLE_EXPLAINED:
        text += " Its proxy runs barely distinguished mixtures, so these weights are unreliable."
    return text


def _weights(results: Results) -> Table:
    proposals = [learned.proposal for learned in results.learned.values()]
    weights = [proposal["weights"] for proposal in proposals]
    sources = sorted(
        results.settings["search"]["over"], key=lambda x: -sum(each.get(x, 0) for each in weights)
    )
    rows: list[Row] = [
        ["Weight", source, *(number(each.get(source, 0.0), ".1%") for each in weights)]
        for source in sources
    ]
    rows += [
        ["Search", "Proxy runs", *(count(each["proxies"]) for each in proposals)],
        ["Search", "Validation tasks", *(count(len(each["tasks"])) for each in proposals)],
        ["Search", "Explained", *(number(each["explained"], ".1%") for each in proposals)],
        ["Search", "Predicted change", *(change(each["predicted_change"]) for each in proposals)],
    ]
    return Table(
        "learned_weights",
        "Weights of the learned mixtures",
        "Explained is the share of the variance of the proxies' validation scores that the "
        "regression predicts for proxies left out of it: near or below zero, it has learned "
        "nothing. The predicted change is that of a proxy's CRPS against the prior's weights, "
        "which are even by default.",
        ["Part", "Name", *results.learned],
        rows,
        grouped=True,
    )
