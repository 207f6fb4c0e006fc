"""The figures, and the report in a real browser."""

import shutil
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from matplotlib import style
from matplotlib.image import imread
from matplotlib.text import Text
from playwright.sync_api import sync_playwright

from mixpick.analysis.comparisons import compare
from mixpick.analysis.source_features import project
from mixpick.analysis.study_folder import load_results
from mixpick.files import read_json
from mixpick.report.figures import ranking, runs, scores, windows
from mixpick.report.figures.folder import STYLE

HOSTILE = "<b>_50%&"
LONG = "$a_very_long_name_that_somebody_gave_to_a_corpus$"
FIGURES = [
    "ranking",
    "real_share",
    "rank_shift",
    "domains",
    "losses",
    "forecasts",
    "gallery",
    "pca",
]


@pytest.fixture(scope="module")
def study(make_study, analyse):
    levels = {"walk": (1.3, 1), "mix": (1.0, 2), "real": (0.9, 2), HOSTILE: (0.6, 2), LONG: (2, 1)}
    corpora = {
        HOSTILE: {"real": 3, "walk": 1, "wave": 1, "noise": 1},
        LONG: {"wave": 1, "noise": 1},
    }
    return analyse(make_study(levels, ("chronos", "moirai"), corpora, small_scale=True))


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("chromium is not installed")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


def visit(browser, folder, width):
    """The page, and a list that fills with its errors and its requests for anything else."""
    address = (folder / "report.html").as_uri()
    page = browser.new_page(viewport={"width": width, "height": 900}, offline=True)
    problems = []
    page.on("pageerror", problems.append)
    page.on("console", lambda message: problems.append(message.text))
    page.on("request", lambda x: x.url.startswith(("data:", address)) or problems.append(x.url))
    page.goto(address)
    return page, problems


@pytest.mark.parametrize("width", [400, 1400])
def test_the_report_is_readable_offline(browser, study, width):
    page, problems = visit(browser, study, width)
    page.evaluate("document.querySelectorAll('details').forEach(x => x.open = true)")
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    sizes = "xs => xs.map(x => parseFloat(getComputedStyle(x).fontSize))"
    assert min(page.eval_on_selector_all("p, dd, td, th, a, pre", sizes)) >= 12
    images = "xs => xs.map(x => [x.width / x.naturalWidth, x.alt])"
    for scale, description in page.eval_on_selector_all("img", images):
        assert 9 <= scale * 200 * 8.5 / 72 <= 16  # The pixels of a label of 8.5 points.
        assert description
    links = page.eval_on_selector_all("a", "xs => xs.map(x => x.getAttribute('href'))")
    assert all(page.locator(link).count() == 1 for link in links)
    assert problems == []


def test_the_report_leads_with_its_scale_and_the_answer(browser, study):
    page, _ = visit(browser, study, 1400)
    assert "small-scale study" in page.inner_text("header")
    assert page.locator("article h2").all_inner_texts() == [HOSTILE, HOSTILE]
    assert "the best reference, seasonal naive" in page.inner_text("#headline h2")
    assert page.locator("article").last.bounding_box()["y"] < 600
    sections = page.eval_on_selector_all("section", "xs => xs.map(x => x.id)")
    assert sections == ["answer", *FIGURES, "tables", "omitted", "provenance"]
    assert page.locator("#omitted li").all_inner_texts() == [
        "Coverage against scores: it needs runs on at least 5 single generators.",
        "The table of what carries over: it needs 6 of the paper's generators and mixed11.",
    ]
    assert not {"worth", "learned", "leaving"} & set(page.inner_text("main").lower().split())
    assert "seasonal naive" in page.inner_text("#table-ranking table")
    assert page.locator("td b, dd b, h2 b, pre b").count() == 0


def test_a_single_run_has_a_report_that_says_what_is_missing(browser, make_study, analyse):
    tasks = pd.Series({"mine/D/short": "Sales"})
    page, problems = visit(browser, analyse(make_study({"walk": (1.2, 1)}, tasks=tasks)), 400)
    assert "only corpus" in page.inner_text("article")
    assert "small-scale" not in page.inner_text("header")
    assert "(Figure 1): it needs real windows" in page.inner_text("#omitted")
    assert problems == []


def test_each_figure_is_a_pdf_and_a_png_whose_panels_the_report_shows(study):
    folder = study / "figures"
    figures = read_json(folder / "index.json")["figures"]
    assert [figure["name"] for figure in figures] == FIGURES
    for figure in figures:
        pdf = (folder / f"{figure['name']}.pdf").read_bytes()
        assert pdf.startswith(b"%PDF") and b"/Type3" not in pdf
    whole = imread(folder / "ranking.png")
    joined = np.hstack([imread(folder / panel["file"]) for panel in figures[0]["panels"]])
    assert np.array_equal(joined, whole[: len(joined)])


def test_the_ranking_draws_the_scores_and_says_that_the_study_is_small(study):
    results = load_results(study)
    figure = ranking.ranking(results, compare(results)).figure
    marks = [line for line in figure.axes[0].lines if line.get_marker() != "None"]
    assert [line.get_xdata()[0] for line in marks] == pytest.approx(
        sorted([0.6, 0.9, 1, 1, 1.3, 2]), rel=0.02
    )
    assert [line.get_markerfacecolor() for line in marks].count("white") == 2
    assert "A small-scale study." in figure.texts[0].get_text()


@pytest.mark.parametrize("draw", [ranking.ranking, ranking.rank_shift, scores.domains, runs.losses])
def test_long_names_stay_inside_the_figure(study, draw):
    results = load_results(study)
    compared = [compare(results)] if draw in (ranking.ranking, ranking.rank_shift) else []
    with style.context(STYLE):
        figure = draw(results, *compared).figure
        figure.canvas.draw()
    labels = [
        text for text in figure.findobj(Text) if "…" in text.get_text() and text.get_visible()
    ]
    assert labels
    for label in labels:
        assert all(figure.bbox.contains(*corner) for corner in label.get_window_extent().corners())


def test_short_real_windows_are_set_beside_synthetic_ones_of_their_length():
    walks = np.random.default_rng(0).normal(size=(2, 300, 256)).cumsum(2)
    walks[0, :, 40:] = np.nan
    drawn = dict(zip(("real", "walk"), walks, strict=True))
    sources = SimpleNamespace(names=list(drawn), sample=lambda name, count: drawn[name].copy())
    real, walk = windows.feature_space(project(sources, 300)).figure.axes[0].lines
    assert np.mean(walk.get_data(), axis=1) == pytest.approx(np.mean(real.get_data(), 1), abs=0.5)


def test_the_figure_beside_the_authors_has_a_dot_for_each_task_and_corpus(paper_study, published):
    figure = scores.beside_published(compare(load_results(paper_study), published).published).figure
    theirs, ours = figure.axes[0].lines[1].get_data()
    assert len(ours) == 16 * 97
    assert ours == pytest.approx(theirs)


def test_the_report_links_to_a_further_benchmark_and_back(browser, make_study, analyse):
    name = "<b>shops #1"
    further = {name: (pd.Series({"shops/D/short": "Sales"}), {"walk": 0.5, "wave": 2})}
    folder = make_study({"walk": (1.2, 1), "wave": (0.9, 1)}, further=further)
    page, problems = visit(browser, analyse(analyse(folder, name)), 400)
    assert page.inner_text("article h2") == "wave"
    assert page.inner_text("#benchmarks dd").startswith("walk. The best corpus, but there is no")
    assert "CRPS 0.500" in page.inner_text("#benchmarks dd")
    assert page.evaluate("document.documentElement.scrollWidth") <= 400
    assert problems == []
    page.get_by_role("link", name=name).click()
    assert f"benchmark {name}" in page.inner_text("header")
    assert page.inner_text("article h2") == "walk"
    assert page.locator("#benchmarks").count() == 0
    page.get_by_role("link", name="The main report").click()
    assert page.inner_text("article h2") == "wave"
