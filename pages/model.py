"""What the model says, and whether there was enough to learn it from."""

import streamlit as st

from pages.shared import widgets
from pages.shared.header import header
from riskcore import InputError, cross_validate
from riskcore.evidence.validation import can_refit
from riskcore.present import model

desk, analysis = header()
view, fitted = desk.view, analysis.model.training is not None

with widgets.working():
    widgets.answer(model.answer(analysis, view))
    places = st.columns(1 + fitted)
    if fitted:
        with places[0]:
            widgets.chart(model.odds_chart(analysis), "odds")
    with places[-1]:
        name = st.selectbox("Risk along", analysis.model.columns, format_func=analysis.plan.label)
        widgets.chart(model.risk_chart(analysis, view, name), "risk")
    widgets.note(*model.fitting_notes(analysis))

    if (box := widgets.detail("The equation and the odds ratios")).open:
        with box:
            widgets.say(model.equation_note(analysis))
            widgets.table(model.equation_table(analysis))
            widgets.table(model.odds_table(analysis))
    if can_refit(analysis) and analysis.plan.decoys and (box := widgets.detail("The decoy check")).open:
        with box:
            widgets.say(
                "A decoy ought to add nothing. It may lift the training AUC, but not the held-out one."
            )
            widgets.table(model.decoy_table(analysis))
    if can_refit(analysis) and (box := widgets.detail("Was the split lucky?")).open:
        with box:
            if desk.folds and desk.folds[0] is analysis:
                widgets.say(model.luck(analysis, desk.folds[1]))
            elif st.button("Cross-validate"):
                try:
                    with widgets.progress() as progress:
                        desk.folds = analysis, cross_validate(analysis, progress=progress)
                    st.rerun()
                except InputError as error:
                    widgets.problem(str(error))
    if (box := widgets.detail("Are there enough data?")).open:
        with box:
            widgets.say(model.certainty(analysis, view.ratio))
            widgets.table(model.size_table(analysis))
