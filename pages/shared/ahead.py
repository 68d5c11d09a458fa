"""Work out each page's first screen while the user is still reading the ledger."""

import threading
from collections.abc import Callable
from contextlib import suppress
from functools import partial

from pages.shared.store import Desk
from riskcore import Analysis
from riskcore.present import accuracy, calibration, cohort, model, subgroups
from riskcore.present.panel import panel

WORTHWHILE_ROWS = 50_000
_ONE_AT_A_TIME = threading.Lock()


def _steps(desk: Desk, analysis: Analysis) -> list[Callable[[], object]]:
    view = desk.view
    return [
        *(partial(panel, analysis, desk.meeting, shift, desk.scale) for shift in (0.0, desk.shift)),
        *(partial(topic.answer, analysis, view) for topic in (calibration, accuracy, subgroups, model)),
        *(partial(calibration.chart, analysis, view, zoom) for zoom in (False, True)),
        partial(accuracy.ranking_chart, analysis, view, True),
        partial(subgroups.forest, analysis, view, "oe_ratio"),
        partial(cohort.answer, analysis),
        partial(model.odds_table, analysis),
        partial(model.risk_chart, analysis, view, analysis.model.columns[0]),
    ]


def work_ahead(desk: Desk, analysis: Analysis) -> None:
    """The analysis remembers the results. A failure here is left for the page itself to meet."""

    def work() -> None:
        with _ONE_AT_A_TIME, suppress(Exception):
            for step in _steps(desk, analysis):
                if desk.analysis is analysis:
                    step()

    if len(analysis.cohort) >= WORTHWHILE_ROWS:
        threading.Thread(target=work, daemon=True).start()
