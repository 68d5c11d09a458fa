"""A first look at the cohort."""

import streamlit as st

from pages.shared import widgets
from pages.shared.header import header
from riskcore.present import cohort
from riskcore.study import description
from riskcore.study.findings.cohort import cohort_finding

analysis = header().analysis
plan = analysis.plan

with widgets.working():
    finding = cohort_finding(analysis)
    widgets.answer(cohort.answer(finding, plan))
    left, right = st.columns(2)
    with left:
        widgets.chart(cohort.differences_chart(finding, plan), "differences")
    with right:
        widgets.chart(cohort.rates_chart(finding.rates, plan), "rates")

    if (box := widgets.detail("Characteristics and event rates")).open:
        with box:
            widgets.table(cohort.characteristics_table(description.characteristics(analysis), plan))
            widgets.table(cohort.rates_table(finding.rates, plan))
    numbers = [name for name in (*plan.predictors, *plan.scores) if plan.column(name).kind == "number"]
    if numbers and (box := widgets.detail("One measurement, by outcome")).open:
        with box:
            name = st.selectbox("Measurement", numbers, format_func=plan.label, width=320)
            shares = description.distribution(analysis, name)
            widgets.chart(cohort.distribution_chart(shares, plan, name), "distribution")
    if (box := widgets.detail("Do patients with missing values differ?")).open:
        with box:
            widgets.table(gaps := cohort.gaps_table(description.gaps(analysis), plan))
            widgets.note("" if gaps else "No predictor has gaps among the rows analysed.")
