"""Write the decision down, and take the reports away."""

import time
from functools import partial

import streamlit as st

from pages.shared import actions, intake, session, widgets
from pages.shared.desk import Desk
from pages.shared.header import header
from pages.shared.store import STORE
from riskcore.extract.dates import in_words
from riskcore.pack import report_files
from riskcore.present import measures, review
from riskcore.present.document import Marking
from riskcore.present.panel import at_ratio
from riskcore.study.findings.decision import decide
from riskcore.study.findings.record import changed_since
from riskcore.study.findings.review import DIRECTION_THAT_MATTERS

screen = header(controls=False)
desk, analysis, words = screen.desk, screen.analysis, screen.analysis.plan.wording
meeting, minutes, saved = desk.own.papers
FILES = {"brief.html": "Brief", "technical-report.html": "Technical report", "tables.xlsx": "Workbook"}


def write(field: str, value: object) -> None:
    session.act(Desk.with_minutes, **{field: value})


def watch(field: str, value: object) -> None:
    write("triggers", session.desk().own.papers.minutes.triggers.but(**{field: value}))


def watch_points(field: str, points: float | None) -> None:
    watch(field, widgets.as_share(points))


def make(token: str, name: str, restricted: bool) -> bytes:
    time.sleep(0.3)  # the click that asks for a file also sends the last words typed, which must land first
    own = STORE.slot(token).desk.own
    record = own.as_record()
    if name == "record.json":
        STORE.update(token, lambda now: actions.saved(now, record))
    return report_files(own.analysis, record, restricted)[name]()


if desk.review:
    widgets.answer(
        "A review is open. Adopt a remedy there to make a new record, or close it to go back to the old one."
    )
    st.page_link("pages/review.py", label="Go to the review", icon=":material/arrow_forward:")
    st.stop()

with widgets.working():
    said = at_ratio(decide(analysis, meeting), screen.source)
    changed = changed_since(saved, analysis, meeting) if saved else []
widgets.answer(
    f"To be recorded: {words.act} at or above {said['a.threshold']} (ratio {meeting.ratio:.4g}), with "
    f"{said['a.admitted']} {words.acted} and {said['a.missed']} {said['a.missed.note']} events missed."
)
if desk.loaded_record:
    widgets.problem(
        f"The record of {in_words(desk.loaded_record.created)} does not match the file that is open. "
        "Upload its own file on the Data page, or go to Review to check a later one."
    )
if saved is None:
    widgets.say("No record has been saved yet.")
elif changed:
    widgets.problem(
        f"The record of {in_words(saved.created)} no longer matches: {' and '.join(changed)} changed."
    )
else:
    replaces = f" It replaces {saved.replaces}." if saved.replaces else ""
    unsaved = "" if saved.minutes == minutes else " The minutes have changed since: download it again."
    widgets.say(f"✓ Every figure matches the record {saved.reference}.{replaces}{unsaved}")
if saved and changed and (box := widgets.detail("What the record promised")).open:
    with box:
        widgets.table(review.promised_table(saved))

left, right = st.columns([3, 2], gap="large")
with left:
    decisions = partial(
        st.radio, options=["adopt", "pilot", "defer", "reject"], index=None, format_func=str.title
    )
    widgets.desk_widget(decisions, "Decision", minutes.decision, partial(write, "decision"), horizontal=True)
    for label, field in [("Reasons", "reasons"), ("Dissent", "dissent")]:
        widgets.desk_widget(
            st.text_area, label, getattr(minutes, field), partial(write, field), max_chars=5000
        )
    with st.container(horizontal=True):
        widgets.desk_widget(st.text_input, "Names", minutes.names, partial(write, "names"), max_chars=5000)
        widgets.desk_widget(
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
        number = partial(
            widgets.desk_widget, partial(st.number_input, value=None), min_value=0.0, format="%g"
        )
        for field in DIRECTION_THAT_MATTERS:
            label, size = widgets.plain(measures.name_of(field, words)), getattr(minutes.triggers, field)
            if field in review.IN_POINTS:
                points = widgets.as_percent(size)
                number(f"{label}, in percentage points", points, partial(watch_points, field), step=1.0)
            else:
                number(label, size, partial(watch, field), step=0.01)
        widgets.desk_widget(
            st.text_input, "Other triggers", minutes.triggers.other, partial(watch, "other"), max_chars=5000
        )

with right:
    widgets.heading("Take it away")
    restricted = st.toggle("Restricted copies, with exact counts, and the record")
    widgets.note((Marking.RESTRICTED if restricted else Marking.CIRCULATION).in_full)
    with st.container(horizontal=True):
        for name, label in (FILES | ({"record.json": "Record"} if restricted else {})).items():
            file = f"restricted-{name}" if restricted else name
            st.download_button(
                label,
                partial(make, session.token(), name, restricted),
                file,
                on_click="ignore",
                icon=":material/download:",
            )
    widgets.note(
        "Keep the record: with the same file it restores this meeting, "
        "and the review needs it. It holds model A, never model B."
    )
    intake.record_uploader("Load a record", partial(session.work, actions.take_record))
