"""The set-up of SMS-WSJ, scored as the literature does, beside published figures."""

from collections.abc import Iterator

import pandas as pd

from ..presentation import comparison
from ..presentation.comparison import plots
from ..presentation.exhibits import Table
from ..results import SCORES, Results

__all__ = ["plots", "tables"]

COLUMNS = ["source_sdr", "pesq", "estoi"]
SOURCE = 'Xu et al., "ArrayDPS" (2025), Tables 1 and 7'
PUBLISHED = {
    "Six microphones": {
        "Gaussian IVA": (14.7, 3.07, 0.865),
        "UNSSOR (unsupervised network)": (15.7, 3.47, 0.884),
        "ArrayDPS (diffusion prior)": (16.3, None, None),
        "ArrayDPS, best of five samples": (17.4, 3.56, 0.891),
        "TF-GridNet (supervised network)": (19.4, 4.08, 0.949),
    },
    "Three microphones": {
        "Gaussian IVA": (13.4, 2.82, 0.834),
        "UNSSOR (unsupervised network)": (15.4, 3.20, 0.875),
        "ArrayDPS (diffusion prior)": (15.8, None, None),
        "ArrayDPS, best of five samples": (16.9, 3.49, 0.884),
        "TF-GridNet (supervised network)": (16.8, 3.91, 0.924),
    },
}


def tables(results: Results) -> Iterator[Table]:
    """Our rows and the published ones, and then the usual comparison."""
    rows = results.ok.reindex(columns=["case", "system", *COLUMNS])
    ours = rows.groupby(["case", "system"], sort=False).mean().reset_index()
    cited = [
        (case, system, *scores)
        for case in ours.case.unique()
        for system, scores in PUBLISHED.get(case, {}).items()
    ]
    theirs = pd.DataFrame(cited, columns=ours.columns).assign(speech="WSJ, as published")
    table = pd.concat([ours.assign(speech="this sweep's"), theirs], ignore_index=True)
    table = table.sort_values("case", kind="stable")[["case", "system", "speech", *COLUMNS]]
    caption = (
        f"Means. The rows on WSJ are cited from {SOURCE}. They are on other speech, so they compare"
        " only roughly; Gaussian IVA, which is run on both, shows how roughly."
    )
    readable = table.assign(estoi=table.estoi.map("{:.3f}".format, na_action="ignore"))
    headers = SCORES | {"case": "Array", "system": "System", "speech": "Speech"}
    yield Table("literature", caption, table, readable.rename(columns=headers))
    yield from comparison.tables(results)
