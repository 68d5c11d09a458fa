"""What the rule does at the chosen cost ratio."""

from functools import partial

import streamlit as st

from pages.shared import actions, meeting_tools, session, widgets
from pages.shared.header import header
from pages.shared.panel import live_panel
from riskcore.present import comparison, source
from riskcore.study.findings.decision import decide
from riskcore.study.performance import compare
from riskcore.study.strategies import model_name, models

screen = header(has_slider=True)
analysis, plan = screen.analysis, screen.analysis.plan

with widgets.working():
    decision = decide(analysis, screen.desk.meeting, screen.b)
live_panel(decision, screen.source, screen.desk.view.scale)
widgets.problem(*source.file_warnings(screen.source))

if len(analysis.models) > 1:
    with widgets.working():
        scores = compare(models(analysis), screen.ratio)
    widgets.table(comparison.scores_table(scores, plan), "The scores, on the same patients")
    by_name = {model_name(analysis, score): score for score in analysis.models}
    shown = {each.label.name: source.strategy_name(each.label, plan) for each in models(analysis)}
    widgets.desk_widget(
        partial(st.selectbox, options=by_name, format_func=shown.get, width=320),
        "Model A, on every page",
        screen.a.label.name,
        lambda name: session.act(actions.replan, evaluate=by_name[name]),
    )

for label, tool in [
    ("Our volume, beds and safety limit", meeting_tools.limits),
    ("Options side by side", meeting_tools.options),
    (widgets.plain(f"Markers, and rules to always {plan.wording.act}"), meeting_tools.rules),
]:
    if (box := widgets.detail(label)).open:
        with box:
            tool(screen, decision)

widgets.note(source.limits(screen.source))
