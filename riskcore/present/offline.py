"""The Decision screen as one file that needs no server. It holds the panel's texts, and no row."""

from typing import Any

from markupsafe import Markup
from plotly.offline import get_plotlyjs

from riskcore.present import source
from riskcore.present.document import Marking
from riskcore.present.html import TEMPLATES, asset
from riskcore.present.panel import panel, scales
from riskcore.study.findings.decision import Decision
from riskcore.study.source import Source
from riskcore.study.trade_off import TradeOff


def meeting_page(
    alone: Decision, beside_b: Decision | None, found: TradeOff, about: Source, reference: str
) -> bytes:
    def in_each_scale(decision: Decision) -> dict[str, Any]:
        return {scale: panel(decision, found, about, scale) for scale in scales(decision)}

    page = TEMPLATES.get_template("meeting.html").render(
        about=about,
        status=f"{source.status(about)} · Record {reference}",
        limits=source.limits(about),
        marking=Marking.RESTRICTED.in_full,
        panels=[in_each_scale(each) for each in (alone, beside_b) if each],
        asset=lambda name: Markup(asset(name)),
        plotly=Markup(get_plotlyjs()),
    )
    return page.encode()
