"""The examples in the manual run, and its links lead somewhere."""

import re
import shlex
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from bss.cli import main

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", ROOT / "data/README.md", *sorted(ROOT.glob("docs/*.md"))]
WALKS = ("adding-an-aligner", "study", "sharing")


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text(encoding="utf-8"), re.S)


@pytest.mark.parametrize(
    "page",
    # test_walkthrough.py runs the pages left out here, against a wheel.
    [page for page in PAGES if blocks(page, "python") and page.stem not in WALKS],
    ids=lambda page: page.name,
)
def test_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for line in "".join(blocks(page, "sh")).splitlines():
        if re.match(r"bss (demo|separate|evaluate)", line):
            assert main(shlex.split(line, comments=True)[1:]) == 0
    exec("\n".join(blocks(page, "python")), {})


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for link in re.findall(r"\]\((?!http)([^)]+)\)", page.read_text(encoding="utf-8")):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        assert target.exists(), link
        assert not anchor or anchor in anchors(target), link


def test_the_duet_table_is_what_its_command_prints():
    page = (ROOT / "docs/classics.md").read_text(encoding="utf-8")
    stated = re.findall(
        r"^\| (?:six|five|three) .*?\| (\d+) \| ([\d.]+) \| ([\d.]+) \|", page, re.M
    )
    printed = pd.read_csv(ROOT / "results/duet/tables/summary.csv").iloc[:, 2:5]
    assert np.array(stated, float) == pytest.approx(printed.to_numpy(), abs=0.051)
