"""Whatever is uploaded, loaded, reviewed or undone, and in whichever tab: papers stay with their extract."""

from dataclasses import replace
from functools import cache, partial

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule

from pages.shared import actions, reviewing
from pages.shared.desk import Desk, demonstration
from pages.shared.minutes import with_typed
from pages.shared.routes import saved_in_words
from pages.shared.store import Store
from pages.shared.tab import Tab
from riskcore import CHEST_PAIN, Condition, Meeting, Minutes, Record, analyse, make_record, read_extract
from riskcore.demo import as_csv, demo_table

PLAN = CHEST_PAIN.but(date=None, decoys=[], practice=None, predictors=["age", "troponin_ng_l"])
FILES, TABS = st.integers(0, 2), st.integers(0, 1)


@cache
def file(number):
    return read_extract(as_csv(demo_table(1200, seed=20 + number)), f"file {number}")


def mark(sha256):
    """What is written about a file names it, so that any mix-up shows."""
    return int(sha256[:6], 16)


@cache
def signed(number):
    own = mark(file(number).sha256)
    return make_record(
        analyse(file(number), PLAN), Meeting(ratio=25, beds=own), Minutes(names=f"{own} signed")
    )


class Meetings(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.store = Store()
        self.tabs = [Tab(self.store, "browser") for _ in range(2)]

    @property
    def desk(self):
        return self.store.slot("browser").desk

    def act(self, tab, action):
        """As a page does it: the click lands on the tab as it was drawn, and then it is drawn again."""
        before = self.desk
        if not self.tabs[tab].act(action):
            assert self.desk is before
        self.tabs[tab].refresh()

    @rule(tab=TABS, number=FILES)
    def upload(self, tab, number):
        self.act(tab, partial(actions.take_extract, extract=file(number)))

    @rule(tab=TABS, number=FILES)
    def analyse_afresh(self, tab, number):
        self.act(tab, partial(actions.fit_afresh, extract=file(number), plan=PLAN))

    @rule(tab=TABS)
    def load_a_plan(self, tab):
        self.act(tab, partial(actions.take_plan, plan=PLAN))

    @rule(tab=TABS, number=FILES)
    def load_a_record(self, tab, number):
        self.act(tab, partial(actions.take_record, record=signed(number)))

    @rule(tab=TABS)
    def write_minutes(self, tab):
        subject = self.tabs[tab].desk.own.subject
        self.tabs[tab].note(
            partial(with_typed, subject=subject, name="names", text=f"{mark(subject.sha256)} wrote")
        )
        assert self.desk.papers_of(subject).minutes.names.endswith("wrote")

    @rule(tab=TABS, ratio=st.sampled_from([10, 100]))
    def set_limits(self, tab, ratio):
        shown = self.tabs[tab].desk
        if not shown.reviewed:
            self.act(tab, partial(Desk.with_meeting, ratio=ratio, beds=mark(shown.own.subject.sha256)))

    @rule(tab=TABS)
    def add_a_rule(self, tab):
        if self.tabs[tab].desk.shown.analysis.extract.synthetic:
            self.act(tab, partial(actions.replan, rules=[Condition(column="ecg_ischemia")]))

    @rule(tab=TABS)
    def save(self, tab):
        own = self.tabs[tab].desk.own
        record = Record.checked(own.as_record().to_json())
        assert (record.sha256, record.meeting, record.minutes) == (own.subject.sha256, *own.papers[:2])
        self.tabs[tab].note(partial(actions.saved, subject=own.subject, record=record))
        assert self.tabs[tab].desk.own.is_saved

    @rule(tab=TABS, record=FILES, number=FILES)
    def review(self, tab, record, number):
        before = self.desk.own
        self.act(tab, partial(replace, loaded_record=signed(record)))
        self.act(tab, partial(reviewing.open_review, record=signed(record), extract=file(number)))
        assert self.desk.own is before

    @rule(tab=TABS)
    def close_the_review(self, tab):
        before = self.desk.own
        self.act(tab, reviewing.close_review)
        assert self.desk.own is before

    @precondition(lambda self: self.desk.review)
    @rule(tab=TABS)
    def adopt_and_undo(self, tab):
        self.tabs[tab].refresh()
        before = self.desk
        self.act(tab, partial(reviewing.adopt, remedy="level"))
        assert self.desk.own.papers.minutes.names == ""
        self.act(tab, actions.undo)
        assert self.desk.own.papers == before.own.papers and self.desk.own.analysis is before.own.analysis
        self.act(tab, lambda desk: replace(desk, before=None, set_aside=before.set_aside))

    @rule(tab=TABS)
    def undo(self, tab):
        self.act(tab, actions.undo)

    @rule()
    def forget(self):
        self.store.forget("browser")
        assert not any(tab.desk.has_upload for tab in self.tabs)
        for tab in self.tabs:
            tab.refresh()

    @invariant()
    def papers_belong_to_their_extract(self):
        for desk in (self.desk, *(tab.desk for tab in self.tabs)):
            for subject, papers in {**desk.set_aside, desk.own.subject: desk.own.papers}.items():
                own = mark(subject.sha256)
                assert papers.minutes.names in ("", f"{own} wrote", f"{own} signed")
                assert papers.meeting.beds in (None, own)
                assert papers.record is None or papers.record.sha256 == subject.sha256
            assert desk.own.analysis.extract.synthetic or not desk.own.plan.rules


Meetings.TestCase.settings = settings(max_examples=25, stateful_step_count=25)
TestMeetings = Meetings.TestCase


def test_a_file_that_is_opened_again_gets_its_own_minutes_back():
    desk = Desk()
    for number in (0, 1):
        desk = actions.fit_afresh(desk, file(number), PLAN)
        desk = desk.with_minutes(desk.own.subject, names=f"file {number}")
        desk = actions.saved(desk, desk.own.subject, desk.own.as_record())
    desk = actions.take_extract(desk, file(0))
    assert (desk.own.papers.minutes.names, desk.own.is_saved) == ("file 0", True)
    assert actions.undo(desk).own.papers.minutes.names == "file 1"


def test_a_record_that_waits_for_its_file_signs_nothing():
    desk = actions.take_record(Desk(), signed(0))
    assert desk.own is demonstration()
    assert actions.take_extract(desk, file(0)).own.as_record() == signed(0)


def test_a_file_that_is_opened_again_has_its_own_rules():
    desk = actions.replan(
        actions.fit_afresh(Desk(), file(0), PLAN), rules=[Condition(column="age", at_least=80)]
    )
    desk = actions.fit_afresh(desk, file(1), PLAN.but(rules=[Condition(column="age", at_most=30)]))
    assert actions.take_extract(desk, file(0)).own.plan.rules == (Condition(column="age", at_least=80),)


def test_undo_brings_back_the_minutes_that_a_record_replaced():
    desk = actions.fit_afresh(Desk(), file(0), PLAN)
    desk = actions.fit_afresh(desk.with_minutes(desk.own.subject, reasons="Unsaved"), file(1), PLAN)
    desk = actions.undo(actions.take_record(desk, signed(0)))
    assert actions.take_extract(desk, file(0)).own.papers.minutes.reasons == "Unsaved"


def reviewed():
    return reviewing.open_review(replace(Desk(), loaded_record=signed(0)), signed(0), file(1))


def test_a_file_from_the_data_page_carries_an_open_review_on():
    desk = actions.take_extract(reviewed(), file(2))
    assert len(reviewing.review_pending(desk, desk.pending).review.periods) == 2


def test_closing_a_review_can_be_undone():
    desk = reviewed()
    assert actions.undo(reviewing.close_review(desk)).review is desk.review


def test_saving_during_a_review_saves_its_rule_and_history():
    tab = Tab(Store(), "browser")
    tab.act(lambda _: reviewed())
    assert saved_in_words(tab.desk) == "Review not saved"
    record = Record.checked(reviewing.save_history(tab, tab.desk))
    assert (record.reference, len(record.history)) == (signed(0).reference, 1)
    assert saved_in_words(tab.desk) == "Review saved"
    assert saved_in_words(reviewing.open_review(tab.desk, record, file(2))) == "Review not saved"


def test_an_adopted_record_has_the_ratio_on_screen_and_is_not_yet_saved():
    desk = reviewing.adopt(reviewed().with_meeting(ratio=60), "level")
    record = desk.own.as_record()
    assert (record.meeting.ratio, record.replaces) == (60, signed(0).reference)
    assert saved_in_words(desk) == "Not saved"
    assert saved_in_words(actions.saved(desk, desk.own.subject, record)).startswith("Saved at")
