"""The same sentences and tables, as plain text."""

import textwrap

import pandas as pd

from riskcore.present import (
    accuracy,
    calibration,
    comparison,
    followed,
    history,
    model,
    review,
    review_answer,
    source,
    subgroups,
    zones,
)
from riskcore.present.formats import Table
from riskcore.present.headline import figure_titles, rows
from riskcore.present.panel import at_ratio
from riskcore.present.scale import Scale
from riskcore.study.evidence import Answers
from riskcore.study.review_evidence import ReviewEvidence


def _page(*blocks: str | Table) -> str:
    shown = [
        textwrap.fill(block, 100) if isinstance(block, str) else pd.DataFrame(block).to_string(index=False)
        for block in blocks
        if block
    ]
    return "\n\n".join(shown)


def analysis_text(answers: Answers) -> str:
    about, plan, words = answers.source, answers.source.plan, answers.source.plan.wording
    decision = answers.beside_b or answers.decision
    said = at_ratio(decision, about)
    who, titles = source.subject(about), figure_titles(decision, words)
    figures = [
        {"": label.title}
        | {
            title: f"{said[f'{key}.{figure}']} {said[f'{key}.{figure}.note']}".strip()
            for figure, title in titles.items()
        }
        for key, label in rows(decision.sweep).items()
    ]
    return _page(
        source.flow_table(about),
        source.notes_table(about),
        source.status(about),
        figures,
        zones.table(decision, words, Scale()),
        *(said[name] for name in ("counted", "practice", "rivals", "verdict", "applied", "model_b")),
        f"{calibration.answer(answers.calibration, who)} {calibration.forced(about)}",
        calibration.answer(answers.calibration_of_b, "model B") if answers.calibration_of_b else "",
        accuracy.answer(answers.accuracy, words, who) if answers.accuracy else "",
        *subgroups.missed_answer(answers.missed, plan, source.subject(about, with_rules=True)),
        subgroups.risks_answer(answers.groups, plan, who),
        *(
            [model.answer(answers.model, about), *model.fitting_notes(answers.model, about)]
            if answers.model
            else []
        ),
        comparison.scores_table(answers.scores, plan),
        source.limits(about),
    )


def tables_text(tables: dict[str, pd.DataFrame]) -> str:
    return "".join(f"\n\n{name}\n{table.to_string(index=False)}" for name, table in tables.items())


def review_text(found: ReviewEvidence) -> str:
    plan = found.source.plan
    return _page(
        review_answer.answer(found),
        *review_answer.explanation(found),
        review_answer.rows_used(found),
        review_answer.applied(found),
        history.table(found.periods, review.words_of(found.record)) if len(found.periods) > 1 else "",
        review.comparison_table(found),
        followed.answer(found),
        followed.table(found),
        review.zones_table(found),
        review.workload_table(found),
        review.flow_table(found),
        source.notes_table(found.source),
        review.inputs_table(found.inputs, plan),
        *review.unseen(found.inputs, plan),
        review_answer.about_remedies(found),
        comparison.remedies_table(found.remedies, plan.wording),
        source.limits(found.source),
    )
