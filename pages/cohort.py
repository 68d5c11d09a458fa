"""A first look at the cohort."""

import streamlit as st

from pages.shared import widgets
from pages.shared.header import header
from riskcore.present import cohort

_, analysis = header()
plan = analysis.plan

with widgets.working():
    widgets.answer(cohort.answer(analysis))
    left, right = st.columns(2)
    with left:
        widgets.chart(cohort.differences_chart(analysis), "differences")
    with right:
        widgets.chart(cohort.rates_chart(analysis), "rates")

    if (box := widgets.detail("Characteristics and event rates")).open:
        with box:
            widgets.table(cohort.characteristics_table(analysis))
            widgets.table(cohort.rates_table(analysis))
    numbers = [name for name in (*plan.predictors, *plan.scores) if plan.column(name).kind == "number"]
    if numbers and (box := widgets.detail("One measurement, by outcome")).open:
        with box:
            name = st.selectbox("Measurement", numbers, format_func=plan.label, width=320)
            widgets.chart(cohort.distribution_chart(analysis, name), "distribution")
    if (box := widgets.detail("Do patients with missing values differ?")).open:
        with box:
            widgets.table(gaps := cohort.gaps_table(analysis))
            widgets.note("" if gaps else "No predictor has gaps among the rows analysed.")
