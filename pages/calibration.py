"""When it says 2%, is it 2%?"""

import streamlit as st

from pages.shared import actions, session, widgets
from pages.shared.header import header
from riskcore.present import accuracy, calibration, comparison
from riskcore.study import performance
from riskcore.study.calibration import calibration_plot
from riskcore.study.findings.calibration import calibration_finding
from riskcore.study.remedies import compare_remedies
from riskcore.study.strategies import score_alone
from riskcore.study.sweep import counts_of

screen = header()
analysis, a, ratio, plan = screen.analysis, screen.a, screen.ratio, screen.analysis.plan

with widgets.working():
    finding = calibration_finding(a, ratio)
    widgets.answer(calibration.answer(finding, screen.called()))
    if screen.b:
        widgets.say(calibration.answer(calibration_finding(screen.b, ratio), "model B"), kind="about-b")
    widgets.say(calibration.forced(screen.source))
    if finding.is_of_a_rule:
        st.stop()
    plots = [calibration_plot(screen.models, ratio, zoom=zoom) for zoom in (False, True)]
    places = st.columns(3 if screen.b else 2)
    for place, plot in zip(places, plots, strict=False):
        with place:
            widgets.chart(calibration.chart(plot), f"calibration-{plot.zoom}")
    if screen.b:
        chosen = {each.label: counts_of(score_alone(each), ratio) for each in screen.models}
        with places[2]:
            curves, area = performance.ranking_curves(a), performance.auc(a)
            widgets.chart(accuracy.roc_chart(curves, area, chosen, plan.wording), "roc")
        widgets.say(calibration.RANKS_NOTE)
    widgets.note(
        f"Dots are {calibration.dots_are(plots[0])}, and a ring is the point that the sentence gives. "
        f"The bars beneath show where {screen.called()}'s risks lie, by outcome.",
        *calibration.notes(finding),
    )

    if (
        (score := plan.primary_score)
        and analysis.model.training is None
        and not (analysis.frozen or screen.site)
    ):
        remedies = compare_remedies(analysis, ratio)
        widgets.table(
            comparison.remedies_table(remedies, plan.wording), "Would recalibrating the score help?"
        )
        widgets.note(comparison.remedies_note(remedies))
        with st.container(horizontal=True):
            for remedy in remedies.lines["model"]:
                if remedy != plan.column(score).recalibrate and st.button(comparison.REMEDIES[remedy]):
                    updated = screen.desk.shown.plan.with_column(score, recalibrate=remedy)
                    session.work(actions.fit_afresh, analysis.extract, updated)
                    st.rerun()

    if (box := widgets.detail("Every measure")).open:
        with box:
            measures = {each.label: performance.measures(each) for each in screen.models}
            widgets.table(calibration.measures_table(measures, plan.wording))
    if (box := widgets.detail("The dots, as a table")).open:
        with box:
            widgets.table(calibration.decile_table(plots[0]))
