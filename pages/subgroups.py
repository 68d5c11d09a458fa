"""Whom do we miss?"""

import streamlit as st

from pages.shared import widgets
from pages.shared.header import header
from riskcore.present import calibration
from riskcore.present import subgroups as present
from riskcore.present.figure import LOOKS
from riskcore.present.source import group_label
from riskcore.study.calibration import calibration_plot
from riskcore.study.findings.groups import groups_finding
from riskcore.study.subgroups import subgroups, subgroups_table, within

screen = header()
analysis, plan = screen.analysis, screen.analysis.plan

with widgets.working():
    finding = groups_finding(analysis)
    widgets.answer(present.answer(finding, plan))
    _everyone, *groups = finding.verdicts
    if not groups:
        st.stop()
    tables = {each.label: subgroups_table(subgroups(analysis, each, screen.ratio)) for each in screen.models}
    for place, measure in zip(st.columns(2), ("events_among_sent_home", "oe_ratio"), strict=True):
        with place:
            widgets.chart(present.forest(tables, plan, measure), measure)
    widgets.note(
        "The dashed line is everyone. ▲ and ▼ mark more and fewer events than predicted, "
        "beyond chance; ▶ is off the scale."
    )

    if (box := widgets.detail("The table")).open:
        with box:
            for label, table in tables.items():
                rows = present.table(table, plan, verdicts=label == screen.a.label)
                widgets.table(rows, LOOKS[label.role].name if screen.b else "")
    if (box := widgets.detail("AUC and net benefit")).open:
        for place, measure in zip(box.columns(2), ("auc", "net_benefit"), strict=True):
            with place:
                widgets.chart(present.forest(tables, plan, measure), measure)
    if (box := widgets.detail("One group's calibration")).open:
        with box:
            group = st.selectbox(
                "Group", groups, format_func=lambda each: group_label(plan, *each), width=360
            )
            parts = [within(analysis, each, group) for each in screen.models]
            widgets.chart(calibration.chart(calibration_plot(parts, screen.ratio, number=5)), "group")
