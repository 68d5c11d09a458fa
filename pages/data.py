"""Upload an extract, say what its columns mean, and see what became of every row."""

from dataclasses import replace
from functools import partial

import streamlit as st

from pages.shared import actions, intake, reviewing, session, widgets
from pages.shared.desk import Pending
from pages.shared.follow_up import date_box, follow_up_line
from pages.shared.header import header
from pages.shared.mapping import mapping_form
from pages.shared.questions import ask
from pages.shared.room import ask_button
from riskcore import Plan, demo
from riskcore.demo_alerts import SEPSIS
from riskcore.demo_trust import TRUST
from riskcore.extract import repeats
from riskcore.extract.locate import spare_columns, takes_events
from riskcore.present import source

screen = header(controls=False)
desk, analysis, pending, stated = screen.desk, screen.analysis, screen.desk.pending, screen.desk.shown.plan


def open_example(plan: Plan) -> None:
    session.act(actions.fit_afresh, actions.example_for(plan), plan)


if pending is None:
    widgets.answer(source.answer(screen.source))
else:
    needs = "say what its columns mean" if pending.editing else "a few things need settling"
    needs = "check the current model on it, or fit afresh?" if pending.choosing else needs
    widgets.answer(f"{pending.extract.name}: {needs}")

left, right = st.columns([2, 3], vertical_alignment="bottom")
with left:
    intake.extract_uploader(
        "Upload an extract: Excel, CSV, Parquet, Stata, SPSS or SAS",
        partial(session.work, actions.take_extract),
    )
with right, st.container(horizontal=True):
    with st.popover("Load a plan"):
        intake.plan_uploader("A saved plan", partial(session.work, actions.take_plan))
    st.download_button("Empty template", demo.empty_template, "template.xlsx", on_click="ignore")
    st.download_button(
        "Synthetic example",
        lambda: demo.as_workbook(demo.demo_table()),
        "synthetic-example.xlsx",
        on_click="ignore",
    )
    st.button("Try a synthetic trust", on_click=partial(open_example, TRUST))
    st.button("Try sepsis alerts", on_click=partial(open_example, SEPSIS))
    if desk.has_upload:
        with st.popover("Forget this extract"):
            widgets.say("This removes every extract, plan and minute of this browser, and cannot be undone.")
            widgets.say("" if desk.own.is_saved else "The meeting is not saved.")
            st.button("Yes, forget it", type="primary", on_click=session.forget)

if pending is None:
    if desk.next_plan:
        widgets.say(
            f"The plan “{desk.next_plan.name}” is loaded, and will be used for the next extract that fits it."
        )
    if not (analysis.frozen or analysis.extract.synthetic):
        taken = follow_up_line(analysis, stated.extracted_on)
        if taken != stated.extracted_on:
            session.work(actions.fit_afresh, analysis.extract, stated.but(extracted_on=taken))
            st.rerun()
    left, right = st.columns(2, gap="large")
    with left:
        widgets.table(source.flow_table(screen.source), "What became of every row")
        with st.container(horizontal=True, vertical_alignment="center"):
            st.page_link("pages/decision.py", label="See the decision", icon=":material/arrow_forward:")
            ask_button("Ask the room first")
    with right:
        widgets.table(source.notes_table(screen.source), "What was converted or skipped")
    widgets.table(source.plan_table(screen.source), "The plan")
    for sheet in analysis.extract.sheets.values():
        if spare := spare_columns(sheet, analysis.plan):
            widgets.note(f"Not used, and kept for “Change the plan”: {', '.join(spare)}.")
        if sheet.forgotten:
            widgets.note(f"Not used, and dropped as identifiers or free text: {', '.join(sheet.forgotten)}.")
    with st.container(horizontal=True):
        session.download_button(
            "Download the plan", "plan.json", lambda its: its.shown.plan.to_json().encode()
        )
        if not analysis.frozen and st.button("Change the plan"):
            session.act(replace, pending=Pending(analysis.extract, stated, editing=True))
            st.rerun()
        if not analysis.frozen and screen.source.is_split and st.button("Judge on every row"):
            every_row = stated.split.but(method="every-row", held_out=None)
            session.work(actions.fit_afresh, analysis.extract, stated.but(split=every_row))
            st.rerun()
        if not analysis.frozen and stated.answers and st.button("Ask the questions again"):
            session.work(actions.fit_afresh, analysis.extract, stated.but(answers={}))
            st.rerun()
    if analysis.extract.agreed_plan:
        widgets.heading("The agreed plan, as the workbook states it")
        widgets.say(*analysis.extract.agreed_plan)
    st.stop()

if pending.plan and not pending.editing and takes_events(pending.extract, pending.plan):
    intake.extract_uploader("The file that lists the events", partial(session.work, actions.take_events))
if pending.editing or pending.plan is None:
    if plan := mapping_form(pending):
        session.work(actions.fit_afresh, pending.extract, plan)
        st.rerun()
elif pending.choosing:
    widgets.say("Fitting afresh hides drift, because a refitted model always has about the right average.")
    with st.container(horizontal=True):
        if st.button(f"Check the {'recorded' if pending.record else 'current'} model on it", type="primary"):
            session.work(reviewing.review_pending, pending)
            st.switch_page("pages/review.py")
        if st.button("Fit afresh"):
            plan = pending.plan.but(after=None, never_used=(), extracted_on=None, already_used=())
            session.work(actions.fit_afresh, pending.extract, plan)
            st.rerun()
else:
    plan, taken = pending.plan, pending.plan.extracted_on
    if taken or any(problem.column == plan.date for problem in pending.problems):
        taken = date_box(plan, taken, f"pending-{pending.number}")
    if (answers := ask(pending.problems)) or taken != plan.extracted_on:
        answered = plan.but(answers=plan.answers | (answers or {}), extracted_on=taken)
        if answered.answers.get(repeats.KEY) == repeats.YES and not answered.repeats:
            session.act(replace, pending=Pending(pending.extract, answered, editing=True))
        else:
            session.work(actions.fit_afresh, pending.extract, answered)
        st.rerun()

with st.container(horizontal=True):
    if not pending.editing:
        st.button(
            "Change the plan", on_click=partial(session.act, replace, pending=replace(pending, editing=True))
        )
    is_open = pending.extract.sha256 == analysis.extract.sha256
    st.button("Cancel" if is_open else "Discard this file", on_click=partial(session.act, actions.discard))
