"""What the model says, and whether there was enough to learn it from."""

import streamlit as st

from pages.shared import session, widgets
from pages.shared.header import header
from pages.shared.job import Job
from riskcore import InputError, cross_validate
from riskcore.present import equation, model
from riskcore.study import effects
from riskcore.study.findings.model import model_finding, split_finding
from riskcore.study.performance import chances
from riskcore.study.split import is_random
from riskcore.study.validation import can_refit, decoys

screen = header()
analysis, plan, folds = screen.analysis, screen.analysis.plan, screen.desk.shown.folds


def start_cross_validation() -> None:
    job = Job(lambda progress: cross_validate(analysis, progress=progress))
    session.act(
        lambda desk: desk.with_shown(folds=job) if desk.shown.analysis.cohort is analysis.cohort else desk
    )


with widgets.working():
    finding, odds_ratios = model_finding(analysis), effects.odds_ratios(analysis)
    widgets.answer(model.answer(finding, screen.source, screen.b.label if screen.b else None))
    places = st.columns(2 if finding.fitting else 1)
    if finding.fitting:
        with places[0]:
            widgets.chart(model.odds_chart(odds_ratios, plan), "odds")
    with places[-1]:
        name = st.selectbox("Risk along", analysis.model.columns, format_func=plan.label)
        bins = {each.label: effects.risk_in_bins(analysis, each, name) for each in screen.models}
        widgets.chart(model.risk_chart(bins, effects.risk_along(analysis, name), plan, name), "risk")

    if (box := widgets.detail("The equation and the odds ratios")).open:
        with box:
            terms = effects.equation(analysis)
            widgets.note(*model.fitting_notes(finding, screen.source))
            widgets.say(equation.note(terms, screen.source))
            widgets.table(equation.table(terms, plan))
            widgets.table(model.odds_table(odds_ratios, plan))
    if (
        can_refit(analysis)
        and plan.decoys
        and (box := widgets.detail("Does a column that should add nothing seem to help?")).open
    ):
        with box:
            widgets.say(
                "A decoy ought to add nothing. It may lift the training AUC, but not the held-out one."
            )
            widgets.table(model.decoy_table(decoys(analysis), plan))
    question = "Was the split lucky?" if is_random(plan) else "Does it rank as well on the rows kept back?"
    if (
        can_refit(analysis)
        and screen.source.is_split
        and not screen.site
        and (box := widgets.detail(question)).open
    ):
        with box:
            if folds:
                try:
                    with widgets.progress() as progress:
                        widgets.say(model.split_answer(split_finding(analysis, folds.result(progress)), plan))
                except InputError as error:
                    widgets.problem(str(error))
            else:
                st.button("Cross-validate", on_click=start_cross_validation)
    if (box := widgets.detail("Are there enough data?")).open:
        with box:
            widgets.say(model.certainty(chances(screen.a, screen.ratio), screen.ratio, screen.source))
            for rows in model.size_tables(finding.goals):
                widgets.table(rows)
            widgets.note(model.planning_note(finding.goals))
