"""Tables fit the width that was asked for, by LaTeX's own measure."""

import re
import shutil
import subprocess
from pathlib import Path

import pandas as pd
import pytest
from bss.experiments import Results
from bss.experiments.presentation import publish
from bss.experiments.support.latex import as_latex
from bss.experiments.support.tables import formatted

pytestmark = pytest.mark.usefixtures("no_workers")

RESULTS = Path(__file__).parents[1] / "results"
LONG = pd.DataFrame(
    {
        "System": ["my_long_module_name.py:AlignWithMemory (power=0.5, adjacent=5)", "W" * 60],
        "Case": ["a|b & $5 #1 100% {x} <y> \\z ~^", "[Under-determined] 2 mics, 3 talkers"],
        "Difference": ["-10.25 (-12.50 to -8.00)", "0.10 (0.00 to 0.20)"],
        "p (Holm)": [0.0004, 0.05],
    }
)


@pytest.fixture(scope="module")
def frames():
    folders = (RESULTS / name for name in ("paper", "regimes", "smswsj", "duet", "ablation"))
    return [LONG, *(table.shown for folder in folders for table in publish.tables(Results(folder)))]


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
@pytest.mark.parametrize("inches", publish.WIDTHS.values())
def test_every_table_fits(frames, inches, tmp_path):
    boxes = (
        rf"\sbox0{{{as_latex(frame, 'caption', inches)}\unskip}}\typeout{{width \the\wd0}}"
        for frame in frames
    )
    document = r"\documentclass{article}\usepackage{booktabs}\begin{document}%s\end{document}"
    (tmp_path / "tables.tex").write_text(document % "\n".join(boxes), encoding="utf-8")
    log = subprocess.check_output(["pdflatex", "-halt-on-error", "tables"], cwd=tmp_path, text=True)
    widths = [float(points) / 72.27 for points in re.findall(r"^width ([\d.]+)pt", log, re.M)]
    assert len(widths) == len(frames) and 0.7 * inches < max(widths) <= inches


def test_no_number_is_lost_to_fit(frames):
    for frame in frames:
        cells = " ".join(cell for row in formatted(frame)[1:] for cell in row)
        assert set(re.findall(r"\d+\.\d\d\b", cells)) <= set(
            re.findall(r"\d+\.\d\d\b", as_latex(frame, "", 3.4))
        )
