import re
from collections import Counter

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mixpick.corpus.real.allocation import DatasetSize, allocate
from mixpick.corpus.real.budget import choose_files
from mixpick.corpus.real.index import measure, read_index
from mixpick.corpus.real.pools import catalogue
from mixpick.corpus.real.settings import RealSettings
from mixpick.errors import MixpickError


@pytest.fixture(scope="module")
def index_file(reference_data):
    return reference_data("MIXPICK_TEST_PUBLISHED") / "pretrain_index.csv"


@pytest.fixture(scope="module")
def paper(index_file):
    """The published index with mixpick's own domains, its supply, and the paper's allocation."""
    settings = RealSettings()
    index = read_index(str(index_file), settings.datasets())
    supply = {dataset.name: dataset.supply(1024) for dataset in index}
    return index, supply, allocate(index, supply, 1_000_000, settings.floor * 1_000_000)


def test_the_domains_are_the_authors(index_file):
    published = pd.read_csv(index_file, index_col="name")["domain"]
    assert list(RealSettings().datasets().items()) == list(published.items())


def test_every_cell_of_table_18(paper, reference_data):
    text = reference_data("MIXPICK_TEST_PAPER").read_text()
    table = text.split("FreqDomainDatasetsWindowsShare")[1].split("Total")[0]
    index, _, counts = paper
    datasets, windows = Counter(), Counter()
    for dataset in index:
        if dataset.name in counts:
            datasets[dataset.freq + dataset.domain] += 1
            windows[dataset.freq + dataset.domain] += counts[dataset.name]
    # The paper's text runs the cells of a row together.
    ours = {
        f"{stratum}{datasets[stratum]}{count:,}"
        + (f"{count / 1e4:.1f}" if count >= 500 else "<0.1")
        for stratum, count in windows.items()
    }
    assert ours == set(re.split("%+", re.sub(r"%<0.1%", "%", table.replace("\\", "")))[:-1])
    assert (len(ours), len(counts), sum(counts.values())) == (19, 126, 1_000_000)


def test_the_counts_of_single_data_sets_are_the_authors(paper):
    _, supply, counts = paper
    expected = {
        "buildings_900k": 546_219,
        "largest_2019": 32_061,
        "azure_vm_traces_2017": 25_887,
        "Q-TRAFFIC": 7_262,
        "m5": 9_654,
        "weather": 4_863,
    }
    assert {name: counts[name] for name in expected} == expected
    assert sum(supply.values()) == 20_480_326
    known = catalogue("gift-eval-pretrain")
    simulated = sum(count for name, count in counts.items() if known[name]["simulated"])
    assert round(simulated / 1e4, 1) == 69.2


def test_a_data_set_is_measured_by_twenty_evenly_spaced_rows(save, tmp_path):
    # Of 39 rows, the probe reads the even ones.
    lengths = [1 if row % 2 else 100 + (row == 38) * 7 for row in range(39)]
    save(tmp_path / "toy", [range(length) for length in lengths], files=4, freq="A-DEC")
    assert measure(tmp_path / "toy", "Web") == DatasetSize("toy", "A", "Web", 39, 100.3, 3913)


SIZES = st.tuples(st.sampled_from("HDW"), st.integers(1, 3000), st.integers(1, 20_000))


@given(st.lists(SIZES, max_size=12), st.floats(0, 1), st.floats(0, 1))
def test_counts_sum_to_the_total_and_stay_within_supply(sizes, fill, floor):
    index = [
        DatasetSize(str(number), freq, "Web", rows, length, rows * length)
        for number, (freq, rows, length) in enumerate([("H", 1, 1024), *sizes])
    ]
    supply = {dataset.name: dataset.supply(1024) for dataset in index}
    total = max(1, round(fill * sum(supply.values())))
    counts = allocate(index, supply, total, floor * total)
    assert sum(counts.values()) == total
    assert all(0 < count <= supply[name] for name, count in counts.items())


def test_the_papers_download_fits_its_budget_with_evenly_spread_files(paper, index_file):
    _, supply, counts = paper
    table = pd.read_csv(index_file, index_col="name").loc[list(counts)]
    gigabytes = 4e-9 * table["total_obs"] * table["n_variates"]
    files = {name: 96 if size > 5 else int(size / 0.5) + 1 for name, size in gigabytes.items()}
    sizes = {name: [int(1e9 * gigabytes[name] / n)] * n for name, n in files.items()}
    chosen = choose_files(sizes, counts, supply, 200e9, seed=42)
    assert 199e9 < sum(sizes[name][0] * len(chosen[name]) for name in chosen) <= 200e9
    thinned = [name for name in chosen if len(chosen[name]) < files[name]]
    assert sum(name.startswith(("era5", "cmip6")) for name in thinned) == 63
    assert "buildings_900k" not in thinned
    for name in thinned:
        places = pd.Series(chosen[name])
        assert places.is_unique and places.between(0, files[name] - 1).all()
        assert len(places) < 2 or places.diff().max() - places.diff().min() <= 1
        assert len(places) / files[name] * supply[name] >= counts[name]
    assert chosen == choose_files(sizes, counts, supply, 200e9, seed=42)
    assert chosen != choose_files(sizes, counts, supply, 200e9, seed=43)
    with pytest.raises(MixpickError, match=r"download_gb is 5, but the windows need at least"):
        choose_files(sizes, counts, supply, 5e9, seed=42)


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        (["name;freq"], "no comma-separated column 'name'"),
        (["m5,D,10,2000,20000"] * 2, "line 3 repeats a name"),
        (["m5,D,ten,2000,20000"], "data set m5: .*'ten'"),
        (["m5,D,0,2000,20000"], "must be positive"),
        (["m4,D,10,2000,20000"], "does not list the data set m5"),
    ],
)
def test_a_bad_index_is_refused(tmp_path, lines, message):
    header = [] if ";" in lines[0] else ["name,freq,n_series,mean_series_len,total_obs"]
    (tmp_path / "index.csv").write_text("\n".join(header + lines))
    with pytest.raises(MixpickError, match=message):
        read_index(str(tmp_path / "index.csv"), {"m5": "Sales"})
