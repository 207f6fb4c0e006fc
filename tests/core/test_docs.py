import re

import pytest

from mixpick.locations import PROJECT
from mixpick.study.loading import load_study

PAGES = [*PROJECT.glob("*.md"), *PROJECT.glob("config/*.md"), *PROJECT.glob("docs/**/*.md")]


def anchors(page):
    headings = re.findall(r"^#+ (.*)$", page.read_text(encoding="utf-8"), re.M)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(PROJECT)))
def test_every_link_leads_somewhere(page):
    for link in re.findall(r"\]\((?!https?:)([^)\s]+)\)", page.read_text(encoding="utf-8")):
        file, _, anchor = link.partition("#")
        target = page.parent / file if file else page
        assert target.exists(), link
        assert not anchor or anchor in anchors(target), link


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(PROJECT)))
def test_no_command_is_outside_the_blocks_that_are_tested(page):
    prose = re.sub(r"^```.*?^```", "", page.read_text(encoding="utf-8"), flags=re.M | re.S)
    assert not re.findall(r"^ {4,}(?:python3?|mixpick|snakemake|pip) .*", prose, re.M)


def test_the_benchmarks_studies_are_valid():
    studies = [load_study([path]) for path in PROJECT.glob("benchmarks/studies/*.yaml")]
    runs = {study.name: len(study.runs) for study in studies}
    singles = dict.fromkeys(("kernelsynth-released", "moirai-cpu", "scout-short"), 1)
    searches = {"wide-search": 4, "find-mixplus": 4}
    assert runs == singles | searches | {"test-mixplus": 12, "carry-over": 4}
