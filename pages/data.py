"""Upload an extract, say what its columns mean, and see what became of every row."""

from functools import partial

import streamlit as st

from pages.shared import intake, session, widgets
from pages.shared.header import header
from pages.shared.mapping import mapping_form
from pages.shared.questions import ask
from pages.shared.store import Pending
from riskcore import demo
from riskcore.present import source

desk, analysis = header(controls=False)
pending = desk.pending

if pending is None:
    widgets.answer(source.answer(analysis))
else:
    needs = "say what its columns mean" if pending.editing else "a few things need settling"
    needs = "check the current model on it, or fit afresh?" if pending.choosing else needs
    widgets.answer(f"{pending.extract.name}: {needs}")

left, right = st.columns([3, 2], vertical_alignment="bottom")
with left:
    intake.uploader("Upload an extract: Excel, CSV or Parquet", partial(intake.take_extract, desk))
with right, st.container(horizontal=True):
    with st.popover("Load a plan"):
        intake.uploader("A saved plan", partial(intake.take_plan, desk), json=True)
    st.download_button(
        "Download a template",
        lambda: demo.as_workbook(demo.demo_table()),
        "synthetic-template.xlsx",
        on_click="ignore",
    )
    if desk.has_upload:
        st.button("Forget this extract", on_click=session.forget)

if pending is None:
    if desk.next_plan:
        widgets.say(
            f"The plan “{desk.next_plan.name}” is loaded, and will be used for the next extract that fits it."
        )
    left, right = st.columns(2, gap="large")
    with left:
        widgets.table(source.flow_table(analysis), "What became of every row")
        st.page_link("pages/decision.py", label="See the decision", icon=":material/arrow_forward:")
    with right:
        widgets.table(source.notes_table(analysis), "What was converted or skipped")
    widgets.table(source.plan_table(analysis), "The plan")
    with st.container(horizontal=True):
        st.download_button("Download the plan", desk.plan.to_json(), "plan.json", on_click="ignore")
        if not analysis.frozen and st.button("Change the plan"):
            desk.pending = Pending(analysis.extract, desk.plan, editing=True)
            st.rerun()
        if not analysis.frozen and desk.plan.answers and st.button("Ask the questions again"):
            intake.fit_afresh(desk, analysis.extract, desk.plan.but(answers={}))
            st.rerun()
    if analysis.extract.agreed_plan:
        widgets.heading("The agreed plan, as the workbook states it")
        widgets.say(*analysis.extract.agreed_plan)
    st.stop()

if pending.editing or pending.plan is None:
    if plan := mapping_form(pending):
        intake.fit_afresh(desk, pending.extract, plan)
        st.rerun()
elif pending.choosing:
    widgets.say("Fitting afresh hides drift, because a refitted model always has about the right average.")
    with st.container(horizontal=True):
        if st.button(f"Check the {'recorded' if pending.record else 'current'} model on it", type="primary"):
            current = desk.review.record if desk.review else intake.current_record(desk, analysis)
            intake.check(desk, pending.record or current, pending.extract)
            st.switch_page("pages/review.py")
        if st.button("Fit afresh"):
            intake.fit_afresh(desk, pending.extract, pending.plan.but(after=None))
            st.rerun()
elif answers := ask(pending.problems):
    intake.fit_afresh(desk, pending.extract, pending.plan.but(answers=pending.plan.answers | answers))
    st.rerun()

with st.container(horizontal=True):
    if not pending.editing:
        st.button("Change the plan", on_click=setattr, args=(pending, "editing", True))
    is_open = pending.extract.sha256 == analysis.extract.sha256
    st.button("Cancel" if is_open else "Discard this file", on_click=intake.discard, args=(desk,))
