"""Is it right at every site, and would it be at a new one?"""

import math

import pandas as pd

from riskcore.core.estimate import Estimate, estimate_in, stacked
from riskcore.present import figure as draw
from riskcore.present import formats, measures
from riskcore.spec.plan import Wording
from riskcore.study.sites import Sites

POOLED, NEW_SITE = "All sites, pooled", "Expect at a new site"


def answer(found: Sites) -> str:
    judged, (average, new_site, sites) = found.each.dropna(subset="oe_ratio"), found.pooled["oe_ratio"]
    if not math.isfinite(average.estimate):
        return "Fewer than two sites have events, so the sites cannot be compared."
    low, high = (
        f"{formats.number(row['oe_ratio'])} at “{row['site']}”"
        for _, row in judged.sort_values("oe_ratio").iloc[[0, -1]].iterrows()
    )
    opening = (
        "Events" if found.as_used is None else "With each site judged by a model that never saw it, events"
    )
    text = f"{opening} over those predicted run from {low} to {high}."
    text += f" Pooled over {sites} sites: {formats.interval(average)}."
    if math.isfinite(new_site.estimate):
        return f"{text} At a new site, expect {formats.span(new_site)}."
    return f"{text} These are too few sites to say what to expect at a new one."


def _summaries(found: Sites, measure: str) -> dict[str, Estimate]:
    pooled = found.pooled[measure]
    return {
        name: value
        for name, value in [(POOLED, pooled.average), (NEW_SITE, pooled.new_site)]
        if math.isfinite(value.estimate)
    }


def chart(found: Sites, measure: str, words: Wording) -> draw.Chart:
    summaries = _summaries(found, measure)

    def series(table: pd.DataFrame, beneath: list[Estimate]) -> Estimate:
        return stacked(
            [
                *formats.each(estimate_in(table.set_index("site").reindex(found.each["site"]), measure)),
                *beneath,
            ]
        )

    drawn = [
        (draw.A.named("By a model that never saw the site"), series(found.each, list(summaries.values())))
    ]
    if found.as_used is not None:
        nothing = [Estimate(math.nan, math.nan, math.nan)] * len(summaries)
        drawn.append((draw.GUIDE.named("By the model itself"), series(found.as_used, nothing)))
    title, is_level = f"{measures.name_of(measure, words)}, by site", measure == "oe_ratio"
    top = 2 * found.each[measure].max() if is_level else 1
    axis = draw.axis(range=[0, float(top)]) if is_level and top > 0 else draw.axis()
    figure = draw.forest([*found.each["site"], *summaries], drawn, axis, 1 if is_level else math.nan)
    return draw.Chart(title, f"{title}, with intervals, and pooled. The table has the figures.", figure)


def table(found: Sites, words: Wording) -> formats.Table:
    rows = [
        {"Site": row["site"], "Rows": formats.count(row["n"]), "Events": formats.count(row["events"])}
        | measures.cells(row, words, *found.pooled)
        for row in found.each.to_dict("records")
    ]
    for name in _summaries(found, "oe_ratio"):
        values = {
            measure: each.average if name == POOLED else each.new_site
            for measure, each in found.pooled.items()
        }
        shown = {
            measures.name_of(measure, words): measures.shown(measure, value)
            for measure, value in values.items()
        }
        rows.append({"Site": name, "Rows": "", "Events": ""} | shown)
    return rows
