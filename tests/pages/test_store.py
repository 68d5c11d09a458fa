import weakref
from dataclasses import replace

import pytest

from pages.shared import actions, store
from pages.shared.desk import Pending
from pages.shared.store import Store
from riskcore import InputError, read_extract
from riskcore.demo import as_csv, demo_table
from riskcore.study.evidence import gather_answers


def upload():
    return read_extract(as_csv(demo_table(2000)))


def with_a_file(desk):
    return replace(desk, pending=Pending(upload()))


def test_a_desk_lasts_an_hours_sleep_and_not_a_working_day():
    desks = Store()
    desks.update("a", with_a_file)
    desks.slot("a").used -= 3600
    assert desks.slot("a").desk.has_upload
    assert not desks.slot("b").desk.has_upload
    desks.slot("a").used -= store.KEPT_SECONDS + 1
    assert not desks.slot("a").desk.has_upload


def test_forgetting_lets_the_rows_go_even_if_the_slot_is_still_held():
    desks = Store()
    slot = desks.slot("a")
    desks.update("a", lambda desk: actions.take_extract(desk, upload()))
    gather_answers(slot.desk.own.analysis, slot.desk.meeting)
    alive = [weakref.ref(slot.desk.own.analysis.extract), weakref.ref(slot.desk.own.analysis.cohort)]
    desks.forget("a")
    assert [reference() for reference in alive] == [None, None]


def test_an_action_that_fails_leaves_the_desk_as_it_was():
    desks = Store()
    before = desks.slot("a").desk
    with pytest.raises(InputError, match="strictly between"):
        desks.update("a", lambda desk: with_a_file(desk).with_meeting(ratio=-1))
    assert desks.slot("a").desk is before


def test_a_full_server_refuses_the_newcomer_and_keeps_the_meeting(monkeypatch):
    desks = Store()
    desks.update("a", with_a_file)
    monkeypatch.setattr(store, "MOST_BYTES", 1.5 * store.footprint(upload()))
    monkeypatch.setattr(store, "MOST_DESKS", 3)
    with pytest.raises(InputError, match="as many extracts as it may"):
        desks.make_room(upload())
    for visitor in range(20):
        desks.update(str(visitor), lambda desk: desk.with_view(show_b=True))
    assert desks.slot("a").desk.has_upload
    assert not desks.slot("0").desk.view.show_b
