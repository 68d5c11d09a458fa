import logging
import weakref

import pytest

from pages.shared import store
from pages.shared.server import without_values
from pages.shared.store import Pending, Store
from riskcore import InputError, analyse, read_extract
from riskcore.demo import as_csv, demo_table
from riskcore.present.panel import panel


def upload():
    return read_extract(as_csv(demo_table(2000)))


def test_a_desk_lasts_an_hours_sleep_and_not_a_working_day():
    desks = Store()
    desks.desk("a").pending = Pending(upload())
    desks.desk("a").used -= 3600
    assert desks.desk("a").has_upload
    assert not desks.desk("b").has_upload
    desks.desk("a").used -= store.KEPT_SECONDS + 1
    assert not desks.desk("a").has_upload


def test_forgetting_lets_the_rows_go_even_if_the_desk_is_still_held():
    desks = Store()
    desk = desks.desk("a")
    desk.analysis = analyse(upload())
    panel(desk.analysis, desk.meeting, 0.95, "rows")
    alive = [weakref.ref(desk.analysis.extract), weakref.ref(desk.analysis.cohort)]
    desks.forget("a")
    assert [reference() for reference in alive] == [None, None]


def test_a_full_server_refuses_the_newcomer_and_keeps_the_meeting(monkeypatch):
    desks = Store()
    desks.desk("a").pending = Pending(upload())
    monkeypatch.setattr(store, "MOST_BYTES", 1.5 * store.footprint(upload()))
    monkeypatch.setattr(store, "MOST_DESKS", 3)
    with pytest.raises(InputError, match="as many extracts as it may"):
        desks.make_room(upload())
    for visitor in range(20):
        desks.desk(str(visitor)).show_b = True
    assert desks.desk("a").has_upload
    assert not desks.desk("0").show_b


def test_the_log_withholds_an_errors_message(caplog):
    logger, value = logging.getLogger("guarded"), "SYN" + "10000001"
    logger.addFilter(without_values)
    try:
        int(value)
    except ValueError:
        logger.exception("failed")
    assert "ValueError" in caplog.text
    assert value not in caplog.text
