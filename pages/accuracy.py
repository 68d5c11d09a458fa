"""What a headline number hides."""

import streamlit as st

from pages.shared import widgets
from pages.shared.header import header
from riskcore.present import accuracy

desk, analysis = header()
view = desk.view

with widgets.working():
    widgets.answer(accuracy.answer(analysis, view))
    for place, precision in zip(st.columns(2), (False, True), strict=True):
        with place:
            widgets.chart(accuracy.ranking_chart(analysis, view, precision), f"ranking-{precision}")
    widgets.table(accuracy.confusion_table(analysis, view), "Who goes where")

    if (box := widgets.detail("The chosen threshold against the customary 50%")).open:
        with box:
            widgets.chart(accuracy.thresholds_chart(analysis, view), "thresholds")
            widgets.table(accuracy.measures_table(analysis, view))
    if (box := widgets.detail("The same score where events are rarer or commoner")).open:
        with box:
            rate = st.number_input("Event rate (%)", 0.01, 99.0, 0.5, 0.5, "%g", width=200)
            widgets.table(accuracy.event_rate_table(analysis, view, rate / 100))
            widgets.note("This assumes that sensitivity and specificity carry over to the other population.")
