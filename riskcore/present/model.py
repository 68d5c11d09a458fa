"""What the model says, and whether there was enough to learn it from."""

import numpy as np
import pandas as pd

from riskcore.analysis import Analysis, remembered
from riskcore.decision.curve import chance_of_being_best
from riskcore.estimate import disclose
from riskcore.evidence import effects, performance, validation
from riskcore.evidence.sample_size import sample_size
from riskcore.model.model import Term
from riskcore.present import figure as draw
from riskcore.present import formats as f
from riskcore.present.figure import Chart, View
from riskcore.present.source import group_label, model_name, rows_judged
from riskcore.spec.plan import Column
from riskcore.tidy import estimate_in

SPLINE_NOTE = (
    "With knots t and u(a) = max(x − a, 0)³, spline term j is [u(tⱼ) − u(tₖ₋₁)(tₖ − tⱼ)/(tₖ − tₖ₋₁) + "
    "u(tₖ)(tₖ₋₁ − tⱼ)/(tₖ − tₖ₋₁)] / (tₖ − t₁)²."
)


@remembered
def answer(analysis: Analysis, view: View) -> str:
    training, name = analysis.model.training, f.capital(model_name(analysis))
    text = f"{name} has an AUC of {f.interval(performance.auc(analysis))} on {rows_judged(analysis)}"
    if training is None:
        text += "; how it was built is not in the extract."
    else:
        events = f.count(disclose(training.events, analysis.rounded))
        needed = sample_size(analysis).query("purpose == 'fit'")["needed"]
        enough = "enough" if (needed <= training.rows).all() else "too few to rule out overfitting"
        text += f". It learned {len(analysis.model.terms)} terms from {events} events, which is {enough}."
    if analysis.plan.column(analysis.plan.lead).scale == "points":
        text += f" The raw score's AUC on all rows is {f.interval(performance.points_auc(analysis), f.fine)}."
    return text + (
        f" Model B adds {f.number(view.shift)} to the intercept, and nothing else." if view.shift else ""
    )


def fitting_notes(analysis: Analysis) -> list[str]:
    training = analysis.model.training
    if training is None:
        return []
    penalty = "with no penalty"
    if training.penalty == "Firth":
        penalty = (
            "with Firth's penalty, because a term separated the outcomes "
            "and would have had an infinite effect"
        )
    notes = [
        f"The fit converged in {training.iterations} steps, {penalty}. Log loss: "
        f"{f.fine(-training.log_likelihood / training.rows)} in training, "
        f"{f.interval(performance.headline(analysis, 0.0)['log_loss'], f.fine)} on {rows_judged(analysis)}."
    ]
    if training.left_out:
        notes.append(
            f"Left out as constant, or as a combination of other terms: {', '.join(training.left_out)}."
        )
    return notes


def _contrasts(analysis: Analysis, table: pd.DataFrame) -> list[str]:
    steps = (step.replace("yes against no", "") for step in table["contrast"])
    return [
        group_label(analysis.plan, column, step) for column, step in zip(table["column"], steps, strict=True)
    ]


@remembered
def odds_chart(analysis: Analysis) -> Chart:
    table = effects.odds_ratios(analysis)
    series = [(draw.A, estimate_in(table, "odds_ratio"))]
    # A log scale would have no ticks over a narrow range.
    narrow = table["odds_ratio_upper"].max() < 3 * table["odds_ratio_lower"].min()
    axis = (draw.axis if narrow else draw.log_axis)("Odds ratio")
    figure = draw.forest(_contrasts(analysis, table), series, axis, 1)
    return Chart(
        "Odds ratios", "Each predictor's odds ratio with its interval. The table has the figures.", figure
    )


def odds_table(analysis: Analysis) -> f.Table:
    table = effects.odds_ratios(analysis)
    if table.empty:
        return []
    pairs = zip(_contrasts(analysis, table), f.each(estimate_in(table, "odds_ratio")), strict=True)
    return [{"Predictor": name, "Odds ratio": f.interval(value)} for name, value in pairs]


@remembered
def risk_chart(analysis: Analysis, view: View, name: str) -> Chart:
    spec, label, levels = (
        analysis.plan.column(name),
        analysis.plan.label(name),
        analysis.cohort.columns[name].levels,
    )
    found = [(look, *effects.risk_along(analysis, name, shift)) for look, shift in view.models]
    _, observed, alone = found[0]
    mark = draw.line if spec.kind == "number" else draw.dots
    traces = [mark(bins["value"], bins["predicted"], look) for look, bins, _ in found]
    if spec.kind == "number":
        traces.append(
            draw.line(
                alone["value"], alone["risk"], draw.A._replace(name="A, all else equal", dash="dot"), 1.5
            )
        )
        x = draw.column_axis(label, spec)
    else:
        x = draw.named_axis(list(levels or ("no", "yes")), range=[-0.5, max(len(levels), 2) - 0.5])
    traces.append(
        draw.dots(observed["value"], estimate_in(observed, "observed"), draw.GUIDE.named("Observed"))
    )
    figure = draw.figure(traces, x, draw.share_axis("Risk", rangemode="tozero"), 340)
    return Chart("", f"Predicted risk and observed event rates along {label}.", figure)


def _formula(term: Term, spec: Column) -> str:
    """How to compute a term from the file's own column."""
    name, knots = term.column, ", ".join(f"{knot:.10g}" for knot in term.knots)
    plain = f"{name} in {spec.unit}" if spec.unit else name
    return {
        "linear": f"1 if {name} is yes, else 0" if spec.kind == "yes_no" else plain,
        "log": f"ln(1 + {plain})",
        "logit": f"ln({name} / (1 − {name}))",
        "spline": f"spline term {term.index + 1} of {name}, knots {knots}",
        "level": f"1 if {name} is {term.level}, else 0",
        "missing": f"1 if {name} is missing, else 0",
    }[term.form]


def _in_full(value: float) -> str:
    return f.HIDDEN if np.isnan(value) else f"{value:.10g}"


def equation_table(analysis: Analysis) -> f.Table:
    table = []
    for term, row in zip(
        [None, *analysis.model.terms], effects.equation(analysis).to_dict("records"), strict=True
    ):
        spec = analysis.plan.column(row["column"])
        filled = term and term.form not in ("missing", "logit") and spec.missing == "keep"
        table.append(
            {
                "Term": _formula(term, spec) if term else "Intercept",
                "Value if missing": _in_full(row["fill"]) if filled else "",
                "Coefficient": _in_full(row["coefficient"]),
                "Interval": f.span(estimate_in(row, "coefficient"), f.short),
            }
        )
    return table


def equation_note(analysis: Analysis) -> str:
    note = "Risk = 1 / (1 + exp(−S)), where S is the sum of each term times its coefficient. "
    if analysis.rounded:
        note += "Terms that rest on few events are hidden; the restricted copy has the full equation. "
    return note + SPLINE_NOTE * any(term.form == "spline" for term in analysis.model.terms)


def decoy_table(analysis: Analysis) -> f.Table:
    titles = {
        "training_without": "Training AUC without",
        "training_with": "Training AUC with",
        "held_out_without": "Held-out AUC without",
        "held_out_with": "Held-out AUC with",
        "gain": "Held-out gain",
        "coefficient": "Coefficient",
    }
    return [
        {"Decoy": analysis.plan.label(row["column"])}
        | {title: f.interval(estimate_in(row, key), f.fine) for key, title in titles.items()}
        | {"Paired p": f.p_value(row["p_value"])}
        for row in validation.decoys(analysis).to_dict("records")
    ]


def luck(analysis: Analysis, folds: pd.DataFrame) -> str:
    held, mean = performance.auc(analysis), folds["auc"].mean()
    low, high = folds["auc"].quantile([0.025, 0.975])
    verdict = (
        "neither lucky nor unlucky"
        if not held.excludes(mean)
        else "lucky"
        if held.estimate > mean
        else "unlucky"
    )
    return (
        f"The split was {verdict}: its AUC is {f.interval(held, f.fine)}, and {len(folds)} folds of patients "
        f"average {f.fine(mean)} (95% of folds: {f.fine(low)} to {f.fine(high)})."
    )


def size_table(analysis: Analysis) -> f.Table:
    found = performance.headline(analysis, 0.0)
    widths = iter(2 * 1.96 * found[name].error for name in ("oe_ratio", "calibration_slope"))
    return [
        {
            "To": purpose,
            "Goal": goal,
            "Rows needed": f.number(needed, 0),
            "Rows here": f.count(disclose(available, analysis.rounded)),
            "Enough": f.NONE if np.isnan(needed) else "yes" if available >= needed else "no",
            "Width achieved": f.number(next(widths)) if purpose == "validate" else "",
        }
        for purpose, goal, needed, available in sample_size(analysis).itertuples(index=False)
    ]


@remembered
def certainty(analysis: Analysis, ratio: float) -> str:
    (chances, value), words = chance_of_being_best(analysis.sample, ratio), analysis.plan.wording
    return (
        f"At a ratio of {f.short(ratio)}, the score is the best strategy "
        f"in {f.percent(chances['score'])} of 2,000 "
        f"resamples, “{words.act} all” in {f.percent(chances['all'])} and “{words.act} none” in "
        f"{f.percent(chances['none'])}. More validation data could gain at "
        f"most {f.number(1000 * value)} net events, "
        f"or {f.number(1000 * value * ratio, 1)} unnecessary {words.actions}, per 1,000."
    )
