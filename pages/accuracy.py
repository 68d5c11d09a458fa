"""Sensitivity, specificity and predictive values at the threshold."""

import streamlit as st

from pages.shared import widgets
from pages.shared.header import header
from riskcore.present import accuracy
from riskcore.study import performance
from riskcore.study.findings.ranking import accuracy_finding
from riskcore.study.strategies import score_alone
from riskcore.study.sweep import counts_of, slider_ratios

screen = header()
a, ratio, words = screen.a, screen.ratio, screen.analysis.plan.wording

with widgets.working():
    finding, curves = accuracy_finding(a, ratio), performance.ranking_curves(a)
    chosen = {each.label: counts_of(score_alone(each), ratio) for each in screen.models}
    widgets.answer(accuracy.answer(finding, words, screen.called()))
    left, right = st.columns(2)
    with left:
        widgets.chart(accuracy.roc_chart(curves, finding.ranking.auc, chosen, words), "roc")
    with right:
        average = performance.average_precision(a)
        widgets.chart(accuracy.precision_chart(curves, average, chosen, words), "precision")
    alone = ", by the score alone" if finding.with_rules else ""
    widgets.table(accuracy.confusion_table(chosen, words), f"Who goes where{alone}")
    widgets.note(
        f"The curves and tables on this page leave out the always-{words.act} rules." if alone else ""
    )

    if (box := widgets.detail("The chosen threshold against the customary 50%")).open:
        with box:
            everywhere = counts_of(score_alone(a), slider_ratios(ratio), None)
            widgets.chart(accuracy.thresholds_chart(everywhere, ratio, words), "thresholds")
            widgets.table(accuracy.measures_table(chosen, finding.customary, words))
    if (box := widgets.detail("The same score where events are rarer or commoner")).open:
        with box:
            rate = st.number_input("Event rate (%)", 0.01, 99.0, 0.5, 0.5, "%g", width=200)
            widgets.table(accuracy.event_rate_table(chosen, rate / 100, words))
            widgets.note("This assumes that sensitivity and specificity carry over to the other population.")
