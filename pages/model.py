"""What the model says, and whether there was enough to learn it from."""

import streamlit as st

from pages.shared import session, widgets
from pages.shared.desk import Desk
from pages.shared.header import header
from riskcore import InputError, cross_validate
from riskcore.present import equation, model
from riskcore.study import effects
from riskcore.study.analysis import Progress
from riskcore.study.findings.model import model_finding, split_finding
from riskcore.study.performance import chances
from riskcore.study.validation import can_refit, decoys

screen = header()
analysis, plan, folds = screen.analysis, screen.analysis.plan, screen.desk.shown.folds


def with_folds(desk: Desk, progress: Progress) -> Desk:
    return desk.with_shown(folds=cross_validate(desk.shown.analysis, progress=progress))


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
    widgets.note(*model.fitting_notes(finding, screen.source))

    if (box := widgets.detail("The equation and the odds ratios")).open:
        with box:
            terms = effects.equation(analysis.model)
            widgets.say(equation.note(terms))
            widgets.table(equation.table(terms, plan))
            widgets.table(model.odds_table(odds_ratios, plan))
    if can_refit(analysis) and plan.decoys and (box := widgets.detail("The decoy check")).open:
        with box:
            widgets.say(
                "A decoy ought to add nothing. It may lift the training AUC, but not the held-out one."
            )
            widgets.table(model.decoy_table(decoys(analysis), plan))
    if can_refit(analysis) and (box := widgets.detail("Was the split lucky?")).open:
        with box:
            if folds is not None:
                widgets.say(model.luck(split_finding(screen.a, folds)))
            elif st.button("Cross-validate"):
                try:
                    session.work(with_folds)
                    st.rerun()
                except InputError as error:
                    widgets.problem(str(error))
    if (box := widgets.detail("Are there enough data?")).open:
        with box:
            widgets.say(model.certainty(chances(screen.a, screen.ratio), screen.ratio, plan.wording))
            widgets.table(model.size_table(finding.goals))
