"""Work out each page's first screen while the user is still reading the ledger."""

import threading
from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial

from pages.shared.desk import Desk, demonstration
from pages.shared.store import Slot
from riskcore import Meeting
from riskcore.pack import load_writers
from riskcore.present.panel import panel
from riskcore.study import effects, performance
from riskcore.study.calibration import calibration_plot
from riskcore.study.evidence import gather_answers
from riskcore.study.findings.cohort import cohort_finding
from riskcore.study.findings.decision import decide
from riskcore.study.sites import sites
from riskcore.study.source import source_of
from riskcore.study.strategies import b_if_any, model_a
from riskcore.study.subgroups import subgroups
from riskcore.study.trade_off import trade_off

AFTER_THE_PAGE_SECONDS = 1.5  # the page that is being drawn comes first
_ONE_AT_A_TIME = threading.Lock()


def _steps(desk: Desk) -> list[Callable[[], object]]:
    analysis, meeting = desk.shown.analysis, desk.meeting
    a, b, first_column = model_a(analysis), b_if_any(analysis, desk.view.shift), analysis.model.columns[0]
    shown = [a, b] if b and desk.view.show_b else [a]
    return [
        partial(decide, analysis, meeting),
        partial(decide, analysis, meeting, b),
        partial(trade_off, analysis),
        partial(gather_answers, analysis, meeting, b if b in shown else None),
        *(partial(calibration_plot, shown, meeting.ratio, zoom=zoom) for zoom in (False, True)),
        partial(performance.ranking_curves, a),
        partial(performance.average_precision, a),
        *(partial(subgroups, analysis, each, meeting.ratio) for each in shown),
        partial(sites, analysis),
        partial(cohort_finding, analysis),
        partial(effects.odds_ratios, analysis),
        *(partial(effects.risk_in_bins, analysis, each, first_column) for each in shown),
        partial(effects.risk_along, analysis, first_column),
    ]


def _after_the_page(work: Callable[[], None]) -> None:
    timer = threading.Timer(AFTER_THE_PAGE_SECONDS, work)
    timer.daemon = True
    timer.start()


def work_ahead(slot: Slot) -> None:
    """The analysis remembers the results. A failure here is left for the page itself to meet."""

    def work() -> None:
        with _ONE_AT_A_TIME, suppress(Exception):
            desk = slot.desk
            for step in _steps(desk):
                if slot.desk.shown.analysis is desk.shown.analysis:
                    step()

    _after_the_page(work)


@cache
def expect_downloads() -> None:
    _after_the_page(load_writers)


def warm_up() -> None:
    """The first screen, once, so that its libraries and templates are loaded when a browser asks."""
    analysis = demonstration().analysis
    panel(decide(analysis, Meeting()), trade_off(analysis), source_of(analysis), "rows")
