"""The same sentences and tables, as plain text."""

import textwrap

import pandas as pd

from riskcore.analysis import Analysis
from riskcore.decision.meeting import Meeting
from riskcore.present import accuracy, calibration, comparison, model, review, source, subgroups
from riskcore.present.figure import View
from riskcore.present.formats import Table, capital
from riskcore.present.panel import at_ratio
from riskcore.review import Review


def _page(*blocks: str | Table) -> str:
    shown = [
        textwrap.fill(block, 100) if isinstance(block, str) else pd.DataFrame(block).to_string(index=False)
        for block in blocks
        if block
    ]
    return "\n\n".join(shown)


def analysis_text(analysis: Analysis, ratio: float, shift: float) -> str:
    said, words, view = at_ratio(analysis, Meeting(ratio=ratio), shift), analysis.plan.wording, View(ratio)
    titles = {
        "threshold": f"{capital(words.act)} at or above",
        "admitted": capital(words.acted),
        "caught": "Events caught",
        "missed": "Events missed",
        "home": f"Events among those {words.spared}",
    }
    keys = {"a": "Model A"} | ({"b": "Model B (simulated)"} if shift else {})
    figures = [
        {"": title}
        | {name: f"{said[f'{key}.{figure}']}  {said[f'{key}.{figure}.note']}" for key, name in keys.items()}
        for figure, title in titles.items()
    ]
    return _page(
        source.flow_table(analysis),
        source.notes_table(analysis),
        source.status(analysis),
        figures,
        *(said[name] for name in ("verdict", "applied", "model_b", "practice")),
        *(topic.answer(analysis, view) for topic in (calibration, accuracy, subgroups, model)),
        *model.fitting_notes(analysis),
        comparison.scores_table(analysis, ratio) if len(analysis.models) > 1 else "",
        source.limits(analysis),
    )


def tables_text(tables: dict[str, pd.DataFrame]) -> str:
    return "".join(f"\n\n{name}\n{table.to_string(index=False)}" for name, table in tables.items())


def review_text(found: Review) -> str:
    return _page(
        review.answer(found),
        review.applied(found),
        source.flow_table(found.analysis),
        review.inputs_table(found),
        *review.unseen(found),
        review.comparison_table(found),
        comparison.remedies_note(found.analysis),
        comparison.remedies_table(found.analysis, found.ratio),
        source.limits(found.analysis),
    )
