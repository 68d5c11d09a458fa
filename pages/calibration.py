"""When it says 2%, is it 2%?"""

import streamlit as st

from pages.shared import intake, widgets
from pages.shared.header import header
from riskcore.evidence.performance import remedies
from riskcore.present import accuracy, calibration, comparison

desk, analysis = header()
view, plan = desk.view, analysis.plan

with widgets.working():
    widgets.answer(calibration.answer(analysis, view))
    places = st.columns(3 if view.shift else 2)
    for place, zoom in zip(places, (False, True), strict=False):
        with place:
            widgets.chart(calibration.chart(analysis, view, zoom), f"calibration-{zoom}")
    if view.shift:
        with places[2]:
            widgets.chart(accuracy.ranking_chart(analysis, view, False), "roc")
        widgets.say(calibration.RANKS_NOTE)
    widgets.note(
        "Dots are tenths of the patients. The bars beneath show where model A's risks lie, by outcome. "
        + " ".join(calibration.notes(analysis))
    )

    if analysis.model.training is None and not analysis.frozen:
        widgets.table(comparison.remedies_table(analysis, view.ratio), "Would recalibrating the score help?")
        widgets.note(comparison.remedies_note(analysis))
        with st.container(horizontal=True):
            for remedy in remedies(analysis):
                if remedy != plan.column(plan.lead).recalibrate and st.button(comparison.REMEDIES[remedy]):
                    intake.fit_afresh(
                        desk, analysis.extract, desk.plan.with_column(plan.lead, recalibrate=remedy)
                    )
                    st.rerun()

    for label, rows in [
        ("Every measure", calibration.measures_table),
        ("The tenths", calibration.decile_table),
    ]:
        if (box := widgets.detail(label)).open:
            with box:
                widgets.table(rows(analysis, view))
