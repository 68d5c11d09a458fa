"""Work out each page's first screen while the user is still reading the ledger."""

import threading
from collections.abc import Callable
from contextlib import suppress
from functools import partial

from pages.shared.desk import Desk
from pages.shared.store import Slot
from riskcore.study import effects, performance
from riskcore.study.calibration import calibration_plot
from riskcore.study.evidence import gather_answers
from riskcore.study.findings.cohort import cohort_finding
from riskcore.study.findings.decision import decide
from riskcore.study.sites import sites
from riskcore.study.strategies import b_if_any, model_a
from riskcore.study.subgroups import subgroups
from riskcore.study.trade_off import trade_off

WORTHWHILE_ROWS = 50_000
_ONE_AT_A_TIME = threading.Lock()


def _steps(desk: Desk) -> list[Callable[[], object]]:
    analysis, meeting = desk.shown.analysis, desk.meeting
    a, first_column = model_a(analysis), analysis.model.columns[0]
    return [
        partial(decide, analysis, meeting),
        partial(decide, analysis, meeting, b_if_any(analysis, desk.view.shift)),
        partial(trade_off, analysis),
        partial(gather_answers, analysis, meeting),
        *(partial(calibration_plot, [a], meeting.ratio, zoom=zoom) for zoom in (False, True)),
        partial(performance.ranking_curves, a),
        partial(performance.average_precision, a),
        partial(subgroups, analysis, a, meeting.ratio),
        partial(sites, analysis),
        partial(cohort_finding, analysis),
        partial(effects.odds_ratios, analysis),
        partial(effects.risk_in_bins, analysis, a, first_column),
        partial(effects.risk_along, analysis, first_column),
    ]


def work_ahead(slot: Slot) -> None:
    """The analysis remembers the results. A failure here is left for the page itself to meet."""
    desk = slot.desk

    def work() -> None:
        with _ONE_AT_A_TIME, suppress(Exception):
            for step in _steps(desk):
                if slot.desk.shown.analysis is desk.shown.analysis:
                    step()

    if len(desk.shown.analysis.cohort) >= WORTHWHILE_ROWS:
        threading.Thread(target=work, daemon=True).start()
