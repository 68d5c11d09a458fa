"""Write the decision down, and take the papers away."""

from functools import partial

import streamlit as st

from pages.shared import actions, ahead, intake, session, widgets
from pages.shared.desk import Desk
from pages.shared.header import header
from pages.shared.minutes import as_typed
from riskcore.pack import report_files
from riskcore.present import review
from riskcore.present.html import part
from riskcore.present.panel import at_ratio
from riskcore.present.papers.shared import the_rule
from riskcore.present.source import file_warnings, which_sites
from riskcore.study.findings.decision import decide
from riskcore.study.findings.record import changed_since

screen = header(controls=False)
desk, analysis, words = screen.desk, screen.analysis, screen.analysis.plan.wording
meeting, minutes, saved = desk.own.papers[:3]
FILES = {
    "brief.docx": "Brief (Word)",
    "brief.html": "Brief (web page)",
    "slides.pptx": "Slides",
    "technical-report.html": "Technical report",
    "tables.xlsx": "Workbook",
}


def make(name: str, restricted: bool, shown: Desk) -> bytes:
    return report_files(shown.own.analysis, shown.own.as_record(), restricted, shown.view.shift)[name]()


def copy(title: str, holds: str, files: dict[str, str], *, restricted: bool) -> None:
    prefix = "restricted-" if restricted else ""
    offered = {
        session.offer(prefix + name, partial(make, name, restricted)): label for name, label in files.items()
    }
    st.html(part("copy", title, holds, offered))


if desk.review:
    widgets.answer(
        "A review is open. Adopt a remedy there to make a new record, or close it to go back to the old one."
    )
    st.page_link("pages/review.py", label="Go to the review", icon=":material/arrow_forward:")
    st.stop()

with widgets.working():
    decision = decide(analysis, meeting)
    said, changed = (
        at_ratio(decision, screen.source),
        changed_since(saved, analysis, meeting) if saved else [],
    )
acted = f"observed or {words.acted}" if decision.zones else words.acted
where = f", for {which_sites(screen.source)}" if analysis.plan.site else ""
widgets.answer(
    f"To be recorded{where}: {the_rule(decision, analysis.plan)} "
    f"(ratio {meeting.ratio:.4g}), with {said['a.admitted']} {acted} and {said['a.missed']} "
    f"{said['a.missed.note']} events missed."
)
# These lines come and go inside one box, so that the form beneath is never rebuilt under the typist's hands.
with st.container():
    widgets.problem(*file_warnings(screen.source))
    if desk.loaded_record:
        widgets.problem(review.awaits_its_file(desk.loaded_record))
    if saved and changed:
        widgets.problem(f"The record {saved.reference} no longer matches: {' and '.join(changed)} changed.")
        if (box := widgets.detail("What the record promised")).open:
            with box:
                widgets.table(review.promised_table(saved))
    elif saved:
        replaces = f" It replaces {saved.replaces}." if saved.replaces else ""
        widgets.say(f"✓ Every figure matches the record {saved.reference}.{replaces}")

ahead.expect_downloads()
written, committee, circulation = st.columns([2.2, 1, 1])
with written:
    form = {
        "markup": part("minutes", review.trigger_labels(words)),
        "subject": desk.own.subject,
        "values": as_typed(minutes),
        "heard": st.session_state.get("heard_minutes"),
    }
    widgets.component("minutes", '<form class="rc-minutes" autocomplete="off"></form>')(
        key="minutes", data=form
    )
with committee:
    to_try = {"meeting.html": "Slider to try beforehand"}
    copy(
        "For the committee",
        "Exact, as on screen. Restricted: do not forward.",
        FILES | to_try,
        restricted=True,
    )
with circulation:
    copy("For circulation", "Small counts are hidden, and the rest rounded.", FILES, restricted=False)

widgets.note(
    "“Save meeting” gives the record, which is restricted. With the same file it restores this meeting, "
    "and the review needs it. It holds model A, never model B."
)
intake.record_uploader("Load a record", partial(session.work, actions.take_record))
