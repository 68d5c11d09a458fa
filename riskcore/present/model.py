"""What the model says, and whether there was enough to learn it from."""

import pandas as pd

from riskcore.core.decision import DRAWS
from riskcore.core.estimate import estimate_in
from riskcore.present import figure as draw
from riskcore.present import formats
from riskcore.present.figure import Chart
from riskcore.present.source import group_label, model_name, rows_judged, subject
from riskcore.spec.plan import Plan
from riskcore.study.breakdown import Breakdown
from riskcore.study.effects import YES_AGAINST_NO, RiskAlong
from riskcore.study.findings.model import Goal, HeldOut, ModelFinding, SplitFinding
from riskcore.study.roles import Label
from riskcore.study.source import Judged, Origin, Source


def answer(finding: ModelFinding, source: Source, b: Label | None = None) -> str:
    name = formats.capital(model_name(source))
    name += "," if "," in name else ""
    text = f"{name} has an AUC of {formats.interval(finding.auc)} on {rows_judged(source)}"
    if fitting := finding.fitting:
        enough = "enough" if finding.enough_to_fit else "too few to rule out overfitting"
        terms, events = formats.counted(fitting.terms, "term"), formats.counted(fitting.events, "event")
        if source.judged is Judged.FOLD_BY_FOLD:
            text += ", each judged by a fit that did not see it"
        elif source.judged is Judged.ON_ITS_OWN_ROWS:
            text += ", the same that it learned from"
        text += f". It learned {terms} from {events}, which is {enough}."
    elif source.origin is Origin.RULE:
        text += ". Nothing was learned for it."
    else:
        text += "; how it was built is not in the extract."
    if finding.points_auc:
        rows = "all stays, each by its worst score," if source.plan.repeats else "all rows"
        text += f" The raw score's AUC on {rows} is {formats.interval(finding.points_auc, formats.fine)}."
    if b:
        text += f" Model B only multiplies every patient's odds by {formats.number(b.odds_multiplier)}."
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
        f"The fit converged in {formats.counted(fitting.iterations, 'step')}, {penalty}. "
        f"Log loss: {formats.fine(fitting.log_loss)} in training, "
        f"{formats.interval(finding.log_loss, formats.fine)} on {rows_judged(source)}."
    ]
    if fitting.penalised:
        notes.append(
            "Its odds ratios have no intervals here, because those need the rows that it was fitted on."
            if source.frozen
            else "Its odds ratios have profile-likelihood intervals."
        )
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
        mark(found.lines["value"], found.mean_risk, draw.look_of(label)) for label, found in bins.items()
    ]
    if spec.kind == "number":
        traces.append(
            draw.line(along.values, along.risk, draw.A._replace(name="All else equal", dash="dot"), 1.5)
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


def split_answer(finding: SplitFinding, plan: Plan) -> str:
    rows = f"where {plan.describe(plan.split.held_out)}" if plan.split.held_out else "on the latest dates"
    if finding.is_random:
        luck = {HeldOut.ALIKE: "neither lucky nor unlucky", HeldOut.HIGHER: "lucky", HeldOut.LOWER: "unlucky"}
        opening = f"The split was {luck[finding.verdict]}"
    elif finding.verdict is HeldOut.ALIKE:
        opening = f"The model is not shown to rank any differently {rows}"
    else:
        worse = "worse" if finding.verdict is HeldOut.LOWER else "better"
        opening = f"The model ranks {worse} {rows}, which is a finding about those rows and not luck"
    return (
        f"{opening}: the held-out AUC is {formats.interval(finding.auc, formats.fine)}, and "
        f"{finding.folds} folds of patients average {formats.fine(finding.folds_auc.estimate)} "
        f"(95% of folds: {formats.span(finding.folds_auc, formats.fine)})."
    )


def size_tables(goals: list[Goal]) -> list[formats.Table]:
    """The goals of fitting, and those of judging."""
    met = {None: formats.NONE, True: "yes", False: "no"}
    to_fit = [
        {
            "To fit the model": goal.goal,
            "Rows needed": formats.number(goal.needed, 0),
            "Rows here": formats.count(goal.available),
            "Enough": met[goal.enough],
        }
        for goal in goals
        if goal.purpose == "fit"
    ]
    to_judge = [
        {
            "To judge it": goal.goal,
            "Width here": formats.fine(goal.width_achieved),
            "Rows like these needed": formats.number(goal.rows_for_the_goal, 0),
            "Rows here": formats.count(goal.available),
            "Enough": met[goal.enough],
        }
        for goal in goals
        if goal.purpose == "validate"
    ]
    return [to_fit, to_judge]


def planning_note(goals: list[Goal]) -> str:
    level, slope = (formats.number(goal.needed, 0) for goal in goals if goal.purpose == "validate")
    return (
        f"To plan a new study, in which the risks are taken to be right, Riley's formulas give {level} rows "
        f"for the first width and {slope} for the second."
    )


def certainty(chances: dict[str, float], ratio: float, source: Source) -> str:
    words, who = source.plan.wording, subject(source, with_rules=True)
    value = 1000 * chances["value_of_perfect_information"]
    spared = f"{formats.number(value * ratio, 1)} unnecessary {words.actions}"
    gain = f"at most {formats.number(value)} net events, or {spared},"
    if value < 0.005:
        gain = "under 0.01 net events"
    # Resamples cannot show certainty.
    shown = {
        name: "over 99%" if share > 0.99 else "under 1%" if share < 0.01 else f"{share:.0%}"
        for name, share in chances.items()
    }
    return (
        f"At a ratio of {formats.short(ratio)}, {who} is the best strategy in "
        f"{shown['score']} of {DRAWS:,} resamples, “{words.act} all” in "
        f"{shown['all']} and “{words.act} none” in {shown['none']}. "
        f"More validation data is expected to gain {gain} per 1,000."
    )
