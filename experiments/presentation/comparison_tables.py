"""The tables of any sweep that compares methods or aligners: as numbers, and for reading."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from ..results import NEED_GAIN, SCORES, Results
from ..support.tables import BOLD
from .exhibits import Table
from .statistics import differences, intervals, scene_columns, tested

INTERVALS = "95% intervals over talker combinations"
HEADERS = SCORES | {
    "system": "System",
    "case": "Case",
    "rt60": "RT60 (s)",
    "distance": "Distance (m)",
    "permutation_error_rate": "Error rate",
    "weighted_error_rate": "Error rate by energy",
    "aligner_ms": "Time (ms)",
}


def tables(results: Results) -> Iterator[Table]:
    """Means by system and by condition, paired differences, and aligners' diagnostics."""
    if not results.systems:
        return
    rows, conditions, score = _in_order(results), results.conditions, results.score
    note = f"with {INTERVALS}. Bold: the best that does not know the sources."
    groups = rows.groupby("system", sort=False)
    means = groups[results.scores].mean().assign(scenes=groups.scene_number.nunique()).reset_index()
    texts = {name: _means(results, rows, name, []).text for name in results.scores}
    yield Table(
        "summary",
        f"Mean scores, {note}{_caveats(results, texts)}",
        means,
        _titled(results, means[["system"]].assign(**texts)),
    )
    paired = paired_rows(results)
    if score and paired is not None:
        yield _paired("paired", results, paired, [])
    if score and conditions:
        each = _means(results, rows, score, conditions).set_index([*conditions, "system"])
        wide = [each[part].unstack("system", sort=False) for part in ("mean", "text")]
        wide = [part.reindex(columns=results.systems) for part in wide]
        numbers = wide[0].rename(columns=lambda name: f"{name} " if name in conditions else name)
        shown = wide[1].rename(columns=lambda name: f"{results.title_of(name)} ").reset_index()
        caption = f"{score_label(results)} by condition, {note}"
        yield Table("conditions", caption, numbers.reset_index(), _titled(results, shown))
    if score and conditions and paired is not None:
        yield _paired("paired_by_condition", results, paired, conditions)
    if score and "start" in rows:
        yield _starts(results, rows, score)
    if "aligner_seconds" in rows:
        groups = rows.dropna(subset="aligner_seconds").groupby("system", sort=False)
        rates = groups[["permutation_error_rate", "weighted_error_rate"]].mean()
        rates = rates.assign(aligner_ms=1000 * groups.aligner_seconds.median()).reset_index()
        caption = "Mean error rates against Optimal, and the median run time of the aligner alone."
        yield Table("diagnostics", caption, rates, _titled(results, rates))


def paired_rows(results: Results) -> pd.DataFrame | None:
    """The other systems' rows, with the score less the baseline's."""
    if not results.score or not results.baseline:
        return None
    paired = differences(_in_order(results), results.score, results.baseline, results.conditions)
    return None if paired.empty else paired


def paired_caption(results: Results) -> str:
    baseline = results.title_of(str(results.baseline))
    return f"{score_label(results)} less that of {baseline} on the same scenes, with {INTERVALS}."


def score_label(results: Results) -> str:
    return SCORES.get(str(results.score), str(results.score))


def _caveats(results: Results, texts: dict[str, pd.Series]) -> str:
    caveats = ""
    if any(column.str.endswith("]").any() for column in texts.values()):
        caveats += " In brackets: the scenes of a mean that lacks some, and so is never bold."
    if results.unknown_gains and not set(NEED_GAIN) & set(results.scores):
        titles = " and ".join(map(results.title_of, results.unknown_gains))
        caveats += f" Image SDR and ISR are left out, since they would count the gain of {titles}."
    return caveats


def _means(results: Results, rows: pd.DataFrame, score: str, by: list[str]) -> pd.DataFrame:
    """`intervals` by system, and their `text`, with the best of each group in bold."""
    means = intervals(rows, score, [*by, "system"])
    counts, is_whole = _scene_counts(rows, score, by)
    is_blind = [not results.system(name).oracle for name in means.system]
    rivals = (results.sign(score) * means["mean"]).where(is_whole & is_blind)
    best = rivals.groupby([means[key] for key in by] or 0 * counts, dropna=False).transform("max")
    texts = means.apply(
        lambda row: _mean(row) + f" ± {row.high - row['mean']:.2f}" * pd.notna(row.high), axis=1
    )
    texts = texts.where(is_whole | (counts == 0), texts + [f" [{count}]" for count in counts])
    return means.assign(
        text=texts.mask((rivals == best) & (len(results.systems) > 1), BOLD + texts + BOLD)
    )


def _scene_counts(rows: pd.DataFrame, score: str, by: list[str]) -> tuple[np.ndarray, np.ndarray]:
    """For each group and system: how many scenes have a score, and whether that is all of them."""
    each = {"sort": False, "dropna": False}
    scenes = rows.assign(all="").groupby([*by, "all"], **each).scene_number.transform("nunique")
    scored = rows.assign(scene_number=rows.scene_number.where(rows[score].notna()), scenes=scenes)
    groups = scored.groupby([*by, "system"], **each)
    counts = groups.scene_number.nunique().to_numpy()
    return counts, counts == groups.scenes.first().to_numpy()


def _starts(results: Results, rows: pd.DataFrame, score: str) -> Table:
    scenes = rows.groupby(["system", "scene_number"], sort=False)[score]
    each = pd.DataFrame({"mean": scenes.mean(), "variance": scenes.var()})
    each = each.assign(lowest=scenes.min(), highest=scenes.max())
    table = each.groupby("system", sort=False).mean()
    table.insert(1, "deviation", table.pop("variance") ** 0.5)
    caption = (
        f"{score_label(results)} from different random starts: the standard deviation within a"
        " scene, and the means of each scene's lowest and highest."
    )
    return Table("starts", caption, table.reset_index(), _titled(results, table.reset_index()))


def _paired(name: str, results: Results, paired: pd.DataFrame, by: list[str]) -> Table:
    table = tested(paired, str(results.score), ["system", *by])
    shown = table.loc[:, :"mean"].drop(columns="mean")
    ends = table.apply(
        lambda row: f" ({row.low:z.2f} to {row.high:z.2f})" * pd.notna(row.low), axis=1
    )
    shown["Difference"] = table.apply(_mean, axis=1) + ends
    caption = f"{paired_caption(results)} Holm's correction is over the rows of this table."
    counts = table.system.map(
        paired.dropna(subset=results.score).groupby("system").scene_number.nunique()
    )
    if not by and (counts != _in_order(results).scene_number.nunique()).any():
        shown["Scenes"] = counts.fillna(0).astype(int)
    if alone := set(results.ok.system) - {results.baseline, *table.system}:
        caption += f" No scene is shared with {', '.join(map(results.title_of, sorted(alone)))}."
    shown["p"], shown["p (Holm)"] = table.p, table.p_holm
    table.insert(1, "baseline", results.baseline)
    return Table(
        name, caption, table.rename(columns={"mean": "difference"}), _titled(results, shown)
    )


def _mean(row: pd.Series) -> str:
    return "-" if pd.isna(row["mean"]) else f"{row['mean']:z.2f}"


def _titled(results: Results, table: pd.DataFrame) -> pd.DataFrame:
    if "system" in table:
        table = table.assign(system=table.system.map(results.title_of))
    return table.rename(columns=HEADERS)


def _in_order(results: Results) -> pd.DataFrame:
    """The good rows by system, however the file has been sorted, with their scenes numbered."""
    scenes = results.ok.groupby(scene_columns(results.ok, results.conditions), dropna=False)
    return results.ok.assign(scene_number=scenes.ngroup()).sort_values(
        "system", key=lambda s: s.map(results.systems.index), kind="stable"
    )
