import shutil
import subprocess

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mixpick.analysis.comparisons import compare
from mixpick.analysis.study_folder import load_results
from mixpick.errors import MixpickError
from mixpick.report.answers import answer
from mixpick.report.tables.formats import to_csv, to_latex, to_markdown

HOSTILE = ["<b>_50%&", "[x]*{$a^~#|\\", '=1,"é"--']
LEVELS = {"walk": (1.3, 1), "wave": (1.1, 1), "mix": (1.0, 2), "half": (0.8, 3), "real": (0.9, 1)}


@pytest.fixture(scope="module")
def folder(make_study, tmp_path_factory, tabulate):
    corpora = {name: {"real": 1, "walk": weight} for weight, name in enumerate(HOSTILE, start=2)}
    levels = LEVELS | dict.fromkeys(HOSTILE, (0.7, 2))
    out = tmp_path_factory.mktemp("tables")
    tabulate(load_results(make_study(levels, ("chronos", "moirai"), corpora)), out)
    return out


def read(folder, name):
    return pd.read_csv(folder / f"{name}.csv")


def compile_latex(folder):
    if not shutil.which("pdflatex"):
        pytest.skip("pdflatex is not installed")
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "all.tex"]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, errors="replace")
    assert done.returncode == 0, done.stdout[-2000:]
    assert "Overfull" not in done.stdout
    assert "too large" not in done.stdout


def test_each_table_of_the_paper_comes_in_three_formats(folder):
    for suffix in ("csv", "md", "tex"):
        numbers = sorted(int(path.name[5:7]) for path in folder.glob(f"table*.{suffix}"))
        assert numbers == [1, 2, 3, 4, *range(16, 24)]
    assert (folder / "table22_domains_moirai.csv").exists()


def test_one_seed_has_no_spread(folder):
    rows = read(folder, "table04_blends").query("Model == 'moirai'").set_index("Corpus")
    assert pd.isna(rows.loc["real", "CRPS sd"])
    assert rows.loc["half", "CRPS sd"] > 0
    lines = (folder / "table04_blends.md").read_text(encoding="utf-8").splitlines()
    assert {"±" in line for line in lines if "| real |" in line} == {False}
    assert {"±" in line for line in lines if "| half |" in line} == {True}


def test_tables_of_the_setup_count_what_was_recorded(folder):
    corpora = read(folder, "table16_corpora").set_index("Corpus")
    assert corpora.loc["half"].tolist() == [60, 60, 0.5, "equal parts of noise, walk and wave"]
    sampling = read(folder, "table17_real_audit")["Value"].tolist()
    assert sampling == pytest.approx([120, 3, 2, 6, 102, 18, 70, 70 / 120])
    notes = (folder / "table17_real_audit.md").read_text(encoding="utf-8")
    assert "| 58.3% |" in notes and "Too short" not in notes
    assert "some of their files: grid (2 of 9)." in notes
    assert "Left out of the pool: tides and winds." in notes
    assert read(folder, "table18_real_strata").fillna("").to_numpy().tolist() == [
        ["H", "Energy", 2, 90, 0.75],
        ["D", "Sales", 1, 30, 0.25],
        ["Total", "", 3, 120, 1.0],
    ]
    training = read(folder, "table19_training").set_index("Setting")["moirai"]
    assert training[["Parameters", "training.rate", "Seeds"]].tolist() == [
        "1,234",
        "0.001",
        "42, 43, 44",
    ]


def test_seasonal_naive_stands_in_the_ranking(folder):
    order = read(folder, "ranking").query("Model == 'moirai'")["Corpus"].tolist()
    assert order.index("real") < order.index("seasonal naive") < order.index("wave")


def test_names_stay_text_in_csv_and_markdown(folder):
    names = set(read(folder, "table16_corpora")["Corpus"])
    assert {HOSTILE[0], HOSTILE[1], "'" + HOSTILE[2]} <= names
    markdown = (folder / "table16_corpora.md").read_text(encoding="utf-8")
    assert r"| &lt;b&gt;\_50%&amp; |" in markdown
    rows = [line for line in markdown.splitlines() if line.startswith("|")]
    assert {row.replace("\\|", "").count("|") for row in rows} == {6}


def test_latex_compiles_and_prints_names_as_they_are(folder):
    compile_latex(folder)
    if not shutil.which("pdftotext"):
        pytest.skip("pdftotext is not installed")
    text = subprocess.check_output(["pdftotext", folder / "all.pdf", "-"], text=True)
    # LaTeX's default font draws an underscore as a rule, which leaves no character.
    assert "<b>50%&" in text.replace(" ", "").replace("_", "")
    assert "[x]*{$a" in text


def test_latex_of_the_papers_study_compiles_and_fits_the_page(
    paper_study, published, tmp_path, tabulate
):
    tabulate(load_results(paper_study), tmp_path / "study", published=published)
    tabulate(published, tmp_path / "published")
    compile_latex(tmp_path / "study")
    compile_latex(tmp_path / "published")


def test_a_single_run_gives_what_it_can_and_says_what_it_cannot(make_study, published, tabulate):
    results = load_results(make_study({"walk": (1.2, 1)}))
    tables = tabulate(results, published=published)
    assert [table.name.split("_")[0] for table in tables.made] == [
        *("ranking", "references"),
        *("table01", "table16", "table19", "table22"),
    ]
    assert tables.omitted["Table 17"] == "no corpus holds real data"
    assert "shares no task" in tables.omitted["The tables beside the authors'"]
    assert not any(cell.bold for row in tables.made[2].cells for cell in row)


@settings(max_examples=20)
@given(
    seeds=st.dictionaries(st.sampled_from([*LEVELS, "most"]), st.integers(1, 3), min_size=1),
    models=st.sampled_from([("chronos",), ("mine", "moirai")]),
    datasets=st.integers(1, 3),
)
def test_any_part_of_a_study_has_tables_and_an_answer(
    make_study, seeds, models, datasets, tabulate
):
    tasks = pd.Series({f"set{number}/D/short": "Sales" for number in range(datasets)})
    levels = {name: (1, count) for name, count in seeds.items()}
    results = load_results(make_study(levels, models, tasks=tasks))
    for table in tabulate(results).made:
        assert {len(row) for row in table.rows} == {len(table.columns)}
        for render in (to_csv, to_markdown, to_latex):
            assert "nan" not in render(table)
    assert answer(results, compare(results), models[0]).best in seeds


@pytest.mark.parametrize("indexed", [True, False])
def test_another_studys_tables_do_not_stay_behind_but_the_users_files_do(
    indexed, folder, make_study, tmp_path, tabulate
):
    compiled = shutil.ignore_patterns("*.aux", "*.log", "*.pdf")
    used = shutil.copytree(folder, tmp_path / "used", ignore=compiled)
    before = len(list(used.iterdir()))
    mine = {"mine.csv", "table05_mine.tex"}
    for name in mine:
        (used / name).write_text("a\n")
    (used / ("all.tex" if indexed else "index.json")).unlink()  # Release 0.1.0 wrote no index.
    results = load_results(make_study({"walk": (1.3, 1)}))
    for out in (used, tmp_path / "new"):
        tabulate(results, out)
    fresh = {path.name for path in (tmp_path / "new").iterdir()}
    assert {path.name for path in used.iterdir()} == fresh | mine
    assert len(fresh) < before


def test_an_index_of_something_else_is_not_overwritten(make_study, tmp_path, tabulate):
    (tmp_path / "index.json").write_text('{"format": 1, "figures": []}')
    with pytest.raises(MixpickError, match=r"would overwrite .*index\.json"):
        tabulate(load_results(make_study({"walk": (1.3, 1)})), tmp_path)
    assert [path.name for path in tmp_path.iterdir()] == ["index.json"]
