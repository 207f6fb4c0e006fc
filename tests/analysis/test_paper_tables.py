"""The tables from the authors' per-task results, against the paper and the authors' own files."""

import re

import pandas as pd
import pytest

from mixpick.analysis.published import BLEND_NOTE, read_published
from mixpick.analysis.study_folder import load_results

# Printed cells that do not follow from the released results, and what does follow.
MISPRINTS = {
    ("Chronos-T5-Mini", "25-75", "CRPS"): ("0.780±0.010", "0.783±0.009"),
    ("Chronos-T5-Mini", "25-75", "MASE"): ("1.044±0.012", "1.039±0.011"),
    ("Chronos-T5-Mini", "Mixed11", "CRPS"): ("0.899±0.015", "0.889±0.015"),
}


@pytest.fixture(scope="module")
def tables(published, tabulate):
    made = tabulate(published, replicates=10_000).made
    return {int(table.name[5:7]): table for table in made if table.name.startswith("table")}


@pytest.fixture(scope="module")
def printed(reference_data):
    """The text of a table after its heading. The paper's text has no marks between cells."""
    paper = reference_data("MIXPICK_TEST_PAPER").read_text(encoding="utf-8")
    paper = squeeze(paper.replace("\\\\pm", "").replace("\\", ""))

    def body(number, heading_ends, stop="\n"):
        line = paper.split(f"\nTable{number}:")[1]
        return line.split(heading_ends, 1)[1].split(stop)[0]

    return body


def squeeze(text):
    return text.replace(" ", "").replace("−", "-").replace("+", "")


def run_together(rows):
    return squeeze("".join(cell.text for row in rows for cell in row))


def shown(table):
    return [row for block in table.blocks for row in block]


def test_table_1(tables, printed):
    expected = printed(1, "CRPSMASECRPSMASE", stop="Under").replace("Reference", "Ref")
    assert run_together(shown(tables[1])) == expected


def test_table_1_marks_the_best_and_the_second_best(tables):
    rows = {row[0].text: row[1:] for row in tables[1].cells}
    bold = {(name, i) for name, row in rows.items() for i, cell in enumerate(row) if cell.bold}
    lined = {(name, i) for name, row in rows.items() for i, x in enumerate(row) if x.underline}
    assert bold == {("KernelSynth", 0), ("KernelSynth", 1), ("KernelSynth", 2), ("SDE", 3)}
    assert lined == {("ETS", 0), ("ETS", 1), ("SDE", 2), ("SDE", 3)}


def test_table_2(tables, printed):
    assert run_together(shown(tables[2])) == printed(2, "ConditionCRPSMASE", stop="For")


def test_table_3(tables, printed):
    expected = re.sub(r"Rel\.ΔDelta|95%CI|Winrate", "", printed(3, "StatisticValue", stop="For"))
    assert run_together([row[0], *row[2:]] for row in shown(tables[3])) == expected
    assert {row[1].text for row in tables[3].cells} == {"KernelSynth vs Mixed11"}


def test_table_4_differs_from_the_paper_in_three_known_cells(tables, printed):
    body = printed(4, "MASE↓downarrow", stop="For")
    expected = re.findall(r"(\d\.\d{3}±\d\.\d{3})(mathbf)?", body)
    ours = {
        (row[0].text, row[1].text, metric): cell
        for row in tables[4].cells
        for metric, cell in zip(("CRPS", "MASE"), row[4:], strict=True)
    }
    differences = {}
    for (key, cell), (text, bold) in zip(ours.items(), expected, strict=True):
        assert cell.bold == bool(bold)
        if squeeze(cell.text) != text:
            differences[key] = text, squeeze(cell.text)
    assert differences == MISPRINTS
    labels = re.findall(r"RealRef|Mixed11|\d\d-\d\d", body)
    assert [squeeze(row[1].text) for row in tables[4].cells] == labels


@pytest.mark.parametrize(("number", "stop"), [(20, "For"), (21, "\n")])
def test_bootstrap_tables(tables, printed, number, stop):
    assert run_together(tables[number].cells) == printed(number, "Winrate", stop=stop)


@pytest.mark.parametrize("number", [22, 23])
def test_domain_tables(tables, printed, number):
    assert run_together(shown(tables[number])) == printed(number, "CRPSMASE" * 3)


@pytest.mark.parametrize(("number", "model"), [(22, "moirai"), (23, "chronos")])
def test_domain_tables_embolden_what_the_authors_starred(tables, published_folder, number, model):
    theirs = pd.read_csv(
        published_folder / f"fmsd_tables/{model}_composition_3seed_domain_table.csv"
    )
    starred = theirs.iloc[:, 4:].map(lambda text: "★" in text).to_numpy().tolist()
    assert [[cell.bold for cell in row[2:]] for row in tables[number].cells] == starred


@pytest.mark.parametrize(("number", "file"), [(20, "seed42_single"), (21, "composition_3seed")])
def test_bootstrap_equals_the_authors_before_rounding(tables, published_folder, number, file):
    theirs = pd.read_csv(published_folder / f"fmsd_tables/{file}_bootstrap_raw.csv")
    ours = [[x for cell in row[3:] for x in cell.numbers.values()] for row in tables[number].cells]
    assert ours == pytest.approx(theirs.loc[:, "n_pairs":].to_numpy(), abs=1e-12)


def test_tables_with_blends_carry_the_note_on_their_labels(tables):
    noted = {number for number, table in tables.items() if BLEND_NOTE in table.notes}
    assert noted == {4, 21, 22, 23}


@pytest.mark.parametrize("below", ["..", "tstr"])
def test_the_release_is_found_from_a_folder_nearby(published_folder, below):
    assert len(read_published(published_folder / below).runs) == 64


def test_a_study_meets_the_authors_by_real_share_and_not_by_label(paper_study, published, tabulate):
    made = {
        table.name: table for table in tabulate(load_results(paper_study), published=published).made
    }
    labels = {row[1].text: row[2].text for row in made["beside_published"].cells}
    assert len(labels) == 16
    assert (labels["real25"], labels["real75"], labels["ets"]) == ("75-25", "25-75", "ETS")
    by_task = made["beside_published_tasks"].cells
    assert len(by_task) == 2 * 16 * 97
    assert max(abs(row[column].numbers[""]) for row in by_task for column in (5, 8)) < 1e-12
