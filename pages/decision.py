"""What the rule does at the chosen cost ratio."""

from pages.shared import meeting_tools, widgets
from pages.shared.header import header
from pages.shared.panel import live_panel
from riskcore.present import comparison, source, verdicts
from riskcore.present.scale import Scale
from riskcore.present.trade_off import points_table
from riskcore.study.findings.decision import decide
from riskcore.study.performance import compare
from riskcore.study.roles import Role
from riskcore.study.strategies import models
from riskcore.study.sweep import points_scores
from riskcore.study.trade_off import by_points

screen = header(has_slider=True)
analysis, plan = screen.analysis, screen.analysis.plan

with widgets.working():
    decision = decide(analysis, screen.meeting, screen.b)
    live_panel(screen, decision)
widgets.problem(*source.file_warnings(screen.source))
shown = {label.name for label in decision.sweep.counts}
absent = [plan.label(name) for name in plan.rival_scores if name not in shown]
widgets.note(f"Left out, because it has no value on these rows: {', '.join(absent)}." if absent else "")

rivals = [label for label in decision.against if label.role is Role.RIVAL]
if rivals and (box := widgets.detail("Against each rival, on the same patients")).open:
    with box, widgets.working():
        scale = Scale.named(screen.desk.view.scale, decision.per_week)
        for label in rivals:
            widgets.say(verdicts.paired_sentences(decision, label, screen.source, scale)[decision.position])
        if len(listed := models(analysis)) > 1:
            widgets.table(comparison.scores_table(compare(listed, screen.ratio), plan))
for score in points_scores(analysis):
    if (box := widgets.detail(widgets.plain(f"{plan.label(score)}, value by value"))).open:
        with box:
            if found := by_points(analysis, score):
                widgets.table(
                    points_table(found, plan, score, analysis.models[score].terms[0].coefficient > 0)
                )
            else:
                widgets.note("It has too many values to list.")

for title, tool in [
    ("Our volume, beds and safety limit", meeting_tools.limits),
    (
        widgets.plain(f"Three zones: {plan.wording.spared}, observed, {plan.wording.acted}"),
        meeting_tools.zones,
    ),
    ("The room's views", meeting_tools.views),
    ("Options side by side", meeting_tools.options),
    (widgets.plain(f"Markers, and rules to always {plan.wording.act}"), meeting_tools.rules),
]:
    if plan.repeats and tool in (meeting_tools.zones, meeting_tools.rules):
        continue
    if (box := widgets.detail(title)).open:
        with box:
            tool(screen, decision)

widgets.note(source.limits(screen.source))
