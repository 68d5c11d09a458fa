"""What the model says, and whether there was enough to learn it from."""

import math

import pandas as pd

from riskcore.core.decision import DRAWS
from riskcore.core.estimate import estimate_in
from riskcore.present import figure as draw
from riskcore.present import formats
from riskcore.present.figure import Chart
from riskcore.present.source import group_label, model_name, rows_judged
from riskcore.spec.plan import Plan, Wording
from riskcore.study.breakdown import Breakdown
from riskcore.study.effects import YES_AGAINST_NO, RiskAlong
from riskcore.study.findings.model import Goal, ModelFinding, SplitFinding
from riskcore.study.roles import Label
from riskcore.study.source import Source


def answer(finding: ModelFinding, source: Source, b: Label | None = None) -> str:
    name = formats.capital(model_name(source))
    text = f"{name} has an AUC of {formats.interval(finding.auc)} on {rows_judged(source)}"
    if fitting := finding.fitting:
        enough = "enough" if finding.enough_to_fit else "too few to rule out overfitting"
        events = formats.count(fitting.events)
        text += f". It learned {fitting.terms} terms from {events} events, which is {enough}."
    else:
        text += "; how it was built is not in the extract."
    if finding.points_auc:
        text += f" The raw score's AUC on all rows is {formats.interval(finding.points_auc, formats.fine)}."
    if b:
        text += (
            f" Model B adds {formats.number(math.log(b.odds_multiplier))} to the intercept, and nothing else."
        )
    return text


def fitting_notes(finding: ModelFinding, source: Source) -> list[str]:
    if (fitting := finding.fitting) is None:
        return []
    penalty = "with no penalty"
    if fitting.penalised:
        penalty = (
            "with Firth's penalty, because a term separated the outcomes "
            "and would have had an infinite effect"
        )
    notes = [
        f"The fit converged in {fitting.iterations} steps, {penalty}. "
        f"Log loss: {formats.fine(fitting.log_loss)} in training, "
        f"{formats.interval(finding.log_loss, formats.fine)} on {rows_judged(source)}."
    ]
    if fitting.left_out:
        notes.append(
            f"Left out as constant, or as a combination of other terms: {', '.join(fitting.left_out)}."
        )
    return notes


def _contrasts(odds_ratios: pd.DataFrame, plan: Plan) -> list[str]:
    return [
        group_label(plan, row["column"], "" if row["contrast"] == YES_AGAINST_NO else row["contrast"])
        for row in odds_ratios.to_dict("records")
    ]


def odds_chart(odds_ratios: pd.DataFrame, plan: Plan) -> Chart:
    # A log scale would have no ticks over a narrow range.
    narrow = odds_ratios["odds_ratio_upper"].max() < 3 * odds_ratios["odds_ratio_lower"].min()
    axis = draw.axis("Odds ratio") if narrow else draw.log_axis("Odds ratio")
    figure = draw.forest(
        _contrasts(odds_ratios, plan), [(draw.A, estimate_in(odds_ratios, "odds_ratio"))], axis, 1
    )
    return Chart(
        "Odds ratios", "Each predictor's odds ratio with its interval. The table has the figures.", figure
    )


def odds_table(odds_ratios: pd.DataFrame, plan: Plan) -> formats.Table:
    return [
        {"Predictor": name, "Odds ratio": formats.interval(estimate_in(row, "odds_ratio"))}
        for name, row in zip(_contrasts(odds_ratios, plan), odds_ratios.to_dict("records"), strict=True)
    ]


def risk_chart(bins: dict[Label, Breakdown], along: RiskAlong, plan: Plan, name: str) -> Chart:
    spec, observed = plan.column(name), next(iter(bins.values()))
    mark = draw.line if spec.kind == "number" else draw.dots
    traces = [
        mark(found.lines["value"], found.mean_risk, draw.LOOKS[label.role]) for label, found in bins.items()
    ]
    if spec.kind == "number":
        traces.append(
            draw.line(along.values, along.risk, draw.A._replace(name="A, all else equal", dash="dot"), 1.5)
        )
        x_axis = draw.column_axis(plan.label(name), spec)
    else:
        levels = list(along.levels or ("no", "yes"))
        x_axis = draw.named_axis(levels, range=[-0.5, max(len(levels), 2) - 0.5])
    traces.append(draw.dots(observed.lines["value"], observed.event_rate, draw.GUIDE.named("Observed")))
    figure = draw.figure(traces, x_axis, draw.share_axis("Risk", rangemode="tozero"), 340)
    return Chart("", f"Predicted risk and observed event rates along {plan.label(name)}.", figure)


def decoy_table(decoys: pd.DataFrame, plan: Plan) -> formats.Table:
    titles = {
        "training_without": "Training AUC without",
        "training_with": "Training AUC with",
        "held_out_without": "Held-out AUC without",
        "held_out_with": "Held-out AUC with",
        "gain": "Held-out gain",
        "coefficient": "Coefficient",
    }
    return [
        {"Decoy": plan.label(row["column"])}
        | {title: formats.interval(estimate_in(row, key), formats.fine) for key, title in titles.items()}
        | {"Paired p": formats.p_value(row["p_value"])}
        for row in decoys.to_dict("records")
    ]


def luck(finding: SplitFinding) -> str:
    return (
        f"The split was {finding.verdict}: its AUC is {formats.interval(finding.auc, formats.fine)}, and "
        f"{finding.folds} folds of patients average {formats.fine(finding.folds_auc.estimate)} "
        f"(95% of folds: {formats.span(finding.folds_auc, formats.fine)})."
    )


def size_table(goals: list[Goal]) -> formats.Table:
    return [
        {
            "To": goal.purpose,
            "Goal": goal.goal,
            "Rows needed": formats.number(goal.needed, 0),
            "Rows here": formats.count(goal.available),
            "Enough": {None: formats.NONE, True: "yes", False: "no"}[goal.enough],
            "Width achieved": formats.number(goal.width_achieved) if goal.purpose == "validate" else "",
        }
        for goal in goals
    ]


def certainty(chances: dict[str, float], ratio: float, words: Wording) -> str:
    value = 1000 * chances["value_of_perfect_information"]
    return (
        f"At a ratio of {formats.short(ratio)}, the score is the best strategy in "
        f"{formats.percent(chances['score'])} of {DRAWS:,} resamples, “{words.act} all” in "
        f"{formats.percent(chances['all'])} and “{words.act} none” in {formats.percent(chances['none'])}. "
        f"More validation data could gain at most {formats.number(value)} net events, "
        f"or {formats.number(value * ratio, 1)} unnecessary {words.actions}, per 1,000."
    )
