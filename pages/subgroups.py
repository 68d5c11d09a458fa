"""Whom do we miss?"""

import pandas as pd
import streamlit as st

from pages.shared import widgets
from pages.shared.header import header
from riskcore.present import calibration, formats
from riskcore.present import sites as by_site
from riskcore.present import subgroups as present
from riskcore.present.source import group_label
from riskcore.study.calibration import calibration_plot
from riskcore.study.findings.groups import groups_finding
from riskcore.study.findings.missed import missed_finding
from riskcore.study.groups import not_banded
from riskcore.study.roles import Label
from riskcore.study.sites import sites
from riskcore.study.subgroups import subgroups, subgroups_table, within

screen = header()
analysis, plan = screen.analysis, screen.analysis.plan


def forests(tables: dict[Label, pd.DataFrame], marks: dict[str, present.Marks], *measures: str) -> None:
    for place, measure in zip(st.columns(2), measures, strict=True):
        with place:
            widgets.chart(present.forest(tables, plan, measure, marks.get(measure, {})), measure)


with widgets.working():
    missed, risks = missed_finding(analysis, screen.ratio), groups_finding(analysis)
    found, to_weigh = present.missed_answer(missed, plan, screen.called(with_rules=True))
    widgets.answer(found)
    widgets.say(to_weigh)
    _everyone, *groups = risks.verdicts
    if not groups:
        st.stop()
    tables = {each.label: subgroups_table(subgroups(analysis, each, screen.ratio)) for each in screen.models}
    marks = present.marks(missed, risks)
    forests(tables, marks, "share_caught", "admission_rate")
    widgets.heading(present.risks_answer(risks, plan, screen.called()))
    forests(tables, marks, "oe_ratio", "events_among_sent_home")
    others = formats.listing(map(plan.label, not_banded(analysis.judged, plan)), 8)
    widgets.note(
        present.MARKS_NOTE,
        f"Not divided into groups: {others}. Add them as subgroups on Data." if others else "",
    )

    if found_sites := sites(screen.desk.shown.analysis):
        widgets.heading(by_site.answer(found_sites))
        for place, measure in zip(st.columns(2), found_sites.pooled, strict=True):
            with place:
                widgets.chart(by_site.chart(found_sites, measure, plan.wording), f"sites-{measure}")
        widgets.table(by_site.table(found_sites, plan.wording))

    if (box := widgets.detail("The table")).open:
        with box:
            for label, table in tables.items():
                rows = present.table(table, plan, verdicts=label == screen.a.label)
                widgets.table(rows, label.title if screen.b else "")
    if (box := widgets.detail("AUC and net benefit")).open:
        with box:
            forests(tables, marks, "auc", "net_benefit")
    if (box := widgets.detail("One group's calibration")).open:
        with box:
            group = st.selectbox(
                "Group", groups, format_func=lambda each: group_label(plan, *each), width=360
            )
            parts = [within(analysis, each, group) for each in screen.models]
            widgets.chart(calibration.chart(calibration_plot(parts, screen.ratio, number=5)), "group")
