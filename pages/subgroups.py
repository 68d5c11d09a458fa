"""Whom do we miss?"""

import streamlit as st

from pages.shared import widgets
from pages.shared.header import header
from riskcore.evidence.subgroups import subgroups as evidence
from riskcore.present import calibration, subgroups

desk, analysis = header()
view = desk.view

with widgets.working():
    widgets.answer(subgroups.answer(analysis, view))
    names = subgroups.labels(analysis.plan, evidence(analysis, view.ratio, 0.0))
    if len(names) > 1:
        for place, measure in zip(st.columns(2), ("events_among_sent_home", "oe_ratio"), strict=True):
            with place:
                widgets.chart(subgroups.forest(analysis, view, measure), measure)
        widgets.note(
            "The dashed line is everyone. ▲ and ▼ mark more and fewer events than predicted, "
            "beyond chance; ▶ is off the scale."
        )

        if (box := widgets.detail("The table")).open:
            with box:
                for look, shift in view.models:
                    widgets.table(
                        subgroups.table(analysis, view.ratio, shift), look.name if view.shift else ""
                    )
        if (box := widgets.detail("AUC and net benefit")).open:
            for place, measure in zip(box.columns(2), ("auc", "net_benefit"), strict=True):
                with place:
                    widgets.chart(subgroups.forest(analysis, view, measure), measure)
        if (box := widgets.detail("One group's calibration")).open:
            with box:
                position = st.selectbox(
                    "Group", range(1, len(names)), format_func=names.__getitem__, width=360
                )
                widgets.chart(calibration.chart(analysis, view, False, position), "group")
