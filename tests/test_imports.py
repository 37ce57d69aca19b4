"""What a plug-in imports reaches its workers and its folder, and no other study."""

import sys
from pathlib import Path

import pytest
from bss.experiments import iter_scenes, run_sweep
from sweeping import QUICK, by_system, run

from bss.cli import main

pytestmark = pytest.mark.usefixtures("sweep_workspace")


def test_nothing_leaves_a_studys_folder_where_a_later_study_would_import_from_it():
    Path("quiet.py").write_text("def scene(draw): return draw.speech[:, None].repeat(3, 1)")
    before = list(sys.path)
    run("aligner=mine.py:align")
    for command in "figures out", "report out", "inspect out", "sweep --cfg job":
        assert main(command.split()) == 0 and sys.path == before, command
    assert list(iter_scenes({"scene": "quiet.py:scene", "duration": 1})) and sys.path == before


def test_each_studys_scenes_use_its_own_helper_and_leave_the_callers_path_alone():
    def scenes(name):
        Path(name).mkdir()
        Path(name, "helper.py").write_text(f"NAME = {name!r}")
        Path(name, "own.py").write_text(
            "def scene(draw):\n"
            "    import helper\n"
            "    return {'images': draw.speech[:, None].repeat(3, 1), 'helper': helper.NAME}"
        )
        return iter_scenes({"scene": f"{name}/own.py:scene", "duration": 1, "combinations": 2})

    before = list(sys.path)
    for pair in zip(scenes("a"), scenes("b"), strict=True):
        assert [scene.facts["helper"] for scene in pair] == ["a", "b"]
        sys.path.append("mine")
    assert sys.path == [*before, "mine", "mine"] and "helper" not in sys.modules


DEFERRED = """
from dataclasses import dataclass
lazy import never_installed
lazy from bss.align import align_sequences
lazy import helper

def align(bins: Bins) -> Array:
    return align_sequences(bins.posteriors**helper.POWER)

@dataclass
class Aligner:
    power: Power = 2
    def __call__(self, bins: Bins):
        return align_sequences(bins.posteriors**self.power)
"""


@pytest.mark.parametrize("how", [{}, {"hydra/launcher": "submitit_local"}])
def test_functions_with_lazy_imports_and_unevaluated_annotations_reach_workers(how, monkeypatch):
    Path("helper.py").write_text("POWER = 2")
    monkeypatch.syspath_prepend(Path.cwd())
    exec(DEFERRED, notebook := {"__name__": "__main__"})
    expected = by_system(run("aligner=mine.py:align", "aligner.power=2", "output=command"))
    given = QUICK | how | {"aligner": [notebook["align"], notebook["Aligner"]], "workers": 2}
    found = by_system(run_sweep(given, "out", figures=False))
    assert list(found.values()) == 2 * list(expected.values())


def test_a_lazily_imported_helper_is_kept_with_the_results():
    Path("own.py").write_text(DEFERRED)
    Path("helper.py").write_text("lazy from deeper import POWER")
    Path("deeper.py").write_text("POWER = 2")
    assert run("aligner=own.py:align", "workers=2").failed.empty
    assert {path.name for path in Path("out/code").iterdir()} == {
        "own.py",
        "helper.py",
        "deeper.py",
    }
