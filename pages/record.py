"""Write the decision down, and take the reports away."""

import time
from functools import partial

import streamlit as st

from pages.shared import intake, widgets
from pages.shared.header import header
from riskcore.extract.dates import in_words
from riskcore.present import review
from riskcore.present.panel import at_ratio
from riskcore.present.reports import RESTRICTED, ROUNDED, report_files
from riskcore.record import mismatches

desk, analysis = header(controls=False)
minutes, saved, words = desk.minutes, desk.record, analysis.plan.wording
FILES = {"brief.html": "Brief", "technical-report.html": "Technical report", "tables.xlsx": "Workbook"}


def write(field: str, value: object) -> None:
    desk.minutes = desk.minutes.but(**{field: value})


def watch(field: str, value: object) -> None:
    write("triggers", desk.minutes.triggers.but(**{field: value}))


def watch_points(field: str, points: float | None) -> None:
    watch(field, widgets.as_share(points))


def make(name: str, restricted: bool) -> bytes:
    time.sleep(0.3)  # the click that asks for a file also sends the last words typed, which must land first
    record = intake.current_record(desk, analysis)
    if name == "record.json":
        desk.record, desk.record_waits = record, False
    return report_files(analysis, record, restricted)[name]()


if desk.review:
    widgets.answer(
        "A review is open. Adopt a remedy there to make a new record, or close it to go back to the old one."
    )
    st.page_link("pages/review.py", label="Go to the review", icon=":material/arrow_forward:")
    st.stop()

with widgets.working():
    said = at_ratio(analysis, desk.meeting)
    changed = mismatches(saved, analysis, desk.meeting) if saved else []
widgets.answer(
    f"To be recorded: {words.act} at or above {said['a.threshold']} (ratio {desk.meeting.ratio:.4g}), with "
    f"{said['a.admitted']} {words.acted} and {said['a.missed']} {said['a.missed.note']} events missed."
)
if saved is None:
    widgets.say("No record has been saved yet.")
elif changed == ["the file"]:
    widgets.problem(
        f"The record of {in_words(saved.created)} does not match the file that is open. "
        "Upload its own file on the Data page, or load it under Review to check this one."
    )
elif changed:
    widgets.problem(
        f"The record of {in_words(saved.created)} no longer matches: {' and '.join(changed)} changed."
    )
else:
    replaces = f" It replaces {saved.replaces}." if saved.replaces else ""
    unsaved = " The minutes have changed since: download it again." * (saved.minutes != minutes)
    widgets.say(f"✓ Every figure matches the record {saved.reference}.{replaces}{unsaved}")
if saved and changed and (box := widgets.detail("What the record promised")).open:
    with box:
        widgets.table(review.promised_table(saved))

left, right = st.columns([3, 2], gap="large")
with left:
    decisions = partial(
        st.radio, options=["adopt", "pilot", "defer", "reject"], index=None, format_func=str.title
    )
    widgets.kept(decisions, "Decision", minutes.decision, partial(write, "decision"), horizontal=True)
    for label, field in [("Reasons", "reasons"), ("Dissent", "dissent")]:
        widgets.kept(st.text_area, label, getattr(minutes, field), partial(write, field), max_chars=5000)
    with st.container(horizontal=True):
        widgets.kept(st.text_input, "Names", minutes.names, partial(write, "names"), max_chars=5000)
        widgets.kept(
            partial(st.date_input, value=None),
            "Review date",
            minutes.review_date,
            partial(write, "review_date"),
            width=170,
        )
    with st.expander("Review triggers"):
        widgets.note(
            "A review says “investigate” when a measure moves beyond chance "
            "and by more than this. Blank: not watched."
        )
        number = partial(widgets.kept, partial(st.number_input, value=None), min_value=0.0, format="%g")
        for field, (label, _) in review.measures(analysis.plan).items():
            if field in ("admission_rate", "events_among_sent_home"):
                points = widgets.as_percent(getattr(minutes.triggers, field))
                number(
                    widgets.plain(f"{label}, in percentage points"),
                    points,
                    partial(watch_points, field),
                    step=1.0,
                )
            elif hasattr(minutes.triggers, field):
                number(label, getattr(minutes.triggers, field), partial(watch, field), step=0.01)
        widgets.kept(
            st.text_input, "Other triggers", minutes.triggers.other, partial(watch, "other"), max_chars=5000
        )

    if desk.earlier_minutes:
        st.button(
            "Swap in the minutes written earlier",
            on_click=intake.set_minutes,
            args=(desk, desk.earlier_minutes),
        )

with right:
    widgets.heading("Take it away")
    restricted = st.toggle("Restricted copies, with exact counts, and the record")
    widgets.note(RESTRICTED if restricted else ROUNDED)
    with st.container(horizontal=True):
        for name, label in (FILES | ({"record.json": "Record"} if restricted else {})).items():
            file = f"restricted-{name}" if restricted else name
            st.download_button(
                label, partial(make, name, restricted), file, on_click="ignore", icon=":material/download:"
            )
    widgets.note(
        "Keep the record: with the same file it restores this meeting, "
        "and the review needs it. It holds model A, never model B."
    )
    intake.uploader("Load a record", partial(intake.take_record, desk), json=True)
