"""`bss report`, and its page as headless Chromium shows it."""

import base64
import io
import shutil

import numpy as np
import pytest
import soundfile
from bss.experiments.presentation import publish
from bss.experiments.results import Results
from playwright.sync_api import sync_playwright
from sweeping import sweep

from bss.cli import main

pytestmark = pytest.mark.usefixtures("no_workers")

NAME = "my_<b>&amp;_x"
MESSAGE = "<i>too</i> & _bad_"
PLUGIN = f"""
import bss.align

def reverse(bins, label=""):
    return bss.align.optimal(bins)[::-1]

reverse.oracle = True

def broken(bins):
    raise RuntimeError({MESSAGE!r})
"""


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    folder = tmp_path_factory.mktemp("report")
    (folder / "mine.py").write_text(PLUGIN)
    overrides = "room.rt60=0.13 room.distance=0.6 combinations=2 duration=2 talkers.count=3"
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        aligners = "aligner=posterior,mine.py:reverse,mine.py:broken"
        more = [aligners, f"aligner.label='{NAME}',plain", "listen=1", "workers=1", "output=a&b"]
        sweep([*overrides.split(), *more])
    return Results(folder / "a&b")


@pytest.fixture(scope="module")
def page(results, tmp_path_factory):
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if not chromium:
        pytest.skip("there is no chromium on PATH")
    alone = tmp_path_factory.mktemp("elsewhere") / "page.html"
    assert main(["report", str(results.folder), "-o", str(alone)]) == 0
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium).new_page(offline=True)
        page.goto(alone.as_uri())
        yield page


def test_the_page_needs_nothing_else_and_shows_every_exhibit(page, results):
    requests, errors = [], []
    page.on("request", lambda request: requests.append(request.url))
    page.on("pageerror", lambda error: errors.append(error))
    page.reload()
    assert [url for url in requests if not url.startswith("data:")] == [page.url]
    assert not errors
    assert page.evaluate("[...document.images].every(image => image.naturalWidth > 0)")
    assert page.locator("figure").count() == len(publish.plots(results)) > 3
    assert page.locator("details.verdict").count() == 5
    mean = results.ok[results.ok.system == "posterior"].sir_improvement.mean()
    assert f"{mean:.2f}" in [
        cell.split(" ± ")[0] for cell in page.locator("td").all_text_contents()
    ]


def test_names_and_messages_stay_text(page, results):
    (system,) = [system for system in results.systems if NAME in system]
    assert system in page.locator(".players th span").all_text_contents()
    cells = page.locator("td").all_text_contents()
    assert system in cells
    assert any(MESSAGE in cell for cell in cells)
    assert page.locator("b, i").count() == 0


def test_every_player_loads_and_one_plays_at_a_time(page):
    assert page.locator("audio").count() == 1 + 3 * 4
    players = "[...document.querySelectorAll('audio')]"
    page.wait_for_function(f"{players}.every(player => Math.abs(player.duration - 2) < 0.1)")
    for index in 0, 1:
        page.evaluate(f"{players}[{index}].play()")
    page.wait_for_function(f"{players}[1].currentTime > 0 && {players}[0].paused")


def test_outputs_stand_under_their_sources(page):
    uris = page.locator("audio").evaluate_all("players => players.map(player => player.src)")
    clips = [soundfile.read(io.BytesIO(base64.b64decode(uri.split(",")[1])))[0] for uri in uris]
    sources, *systems = np.reshape(clips[1:], (4, 3, -1))
    for outputs in systems[1:]:
        assert np.corrcoef(sources, outputs)[:3, 3:].argmax(axis=1).tolist() == [0, 1, 2]


def test_a_folder_without_audio_or_figures_still_gives_a_report(results, tmp_path):
    ignore = shutil.ignore_patterns("audio", "figure6.png")
    folder = shutil.copytree(results.folder, tmp_path / "copy", ignore=ignore)
    for _ in range(2):  # the second replaces the first
        assert main(["report", str(folder)]) == 0
    text = (folder / "report.html").read_text(encoding="utf-8")
    assert "holds no audio" in text
    assert 'alt="figure6"' in text


def test_mistakes_get_a_message_and_lose_nothing(results, tmp_path, capsys):
    notes = tmp_path / "notes.html"
    notes.write_text("mine")
    assert main(["report", str(results.folder), "-o", str(notes)]) == 1
    assert main(["report", str(results.folder), "-o", str(tmp_path)]) == 1
    assert main(["report", str(tmp_path)]) == 1
    messages = capsys.readouterr().err.splitlines()
    for message, cause in zip(
        messages, ["not a report", "is a folder", "results.csv"], strict=True
    ):
        assert cause in message
    assert notes.read_text() == "mine"
