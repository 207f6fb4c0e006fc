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


def test_the_studies_in_the_manual_and_the_benchmarks_are_valid(tmp_path):
    text = (PROJECT / "docs/configuration.md").read_text(encoding="utf-8")
    studies = list(PROJECT.glob("benchmarks/studies/*.yaml"))
    for number, block in enumerate(re.findall(r"```yaml\n(.*?)```", text, re.S)):
        studies.append(tmp_path / f"{number}.yaml")
        studies[-1].write_text(block)
    runs = {study.name: len(study.runs) for study in (load_study([path]) for path in studies)}
    assert runs == {"more-real": 24, "one-gpu": 13, "kernelsynth-released": 1, "moirai-cpu": 1}
