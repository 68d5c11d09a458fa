"""What the rule does at the chosen cost ratio."""

from functools import partial

import streamlit as st

from pages.shared import intake, meeting_tools, widgets
from pages.shared.header import header
from pages.shared.panel import live_panel
from riskcore.present import comparison, source
from riskcore.spec.plan import FITTED

desk, analysis = header(has_slider=True)
live_panel(desk, analysis)
widgets.problem(*source.file_warnings(analysis))

if len(analysis.models) > 1:
    with widgets.working():
        widgets.table(
            comparison.scores_table(analysis, desk.meeting.ratio), "The scores, on the same patients"
        )
    widgets.kept(
        partial(st.selectbox, options=list(analysis.models), format_func=analysis.plan.label, width=320),
        "Model A, on every page",
        analysis.plan.lead,
        lambda name: intake.replan(desk, analysis, evaluate=None if name == FITTED else name),
    )

for label, tool in [
    ("Our volume, beds and safety limit", meeting_tools.limits),
    ("Options side by side", meeting_tools.options),
    (widgets.plain(f"Markers, and rules to always {analysis.plan.wording.act}"), meeting_tools.rules),
]:
    if (box := widgets.detail(label)).open:
        with box:
            tool(desk, analysis)

widgets.note(source.limits(analysis))
