"""Compare with…: add an existing score or a fixed rule, and choose which strategy is judged and recorded."""

from functools import partial

import streamlit as st

from pages.shared import actions, session, widgets
from pages.shared.conditions import condition_form
from pages.shared.desk import Sitting
from pages.shared.mapping_columns import SCALES
from pages.shared.questions import ask
from riskcore import Condition, InputError, Plan
from riskcore.extract.cohort import levels
from riskcore.extract.labels import choices, infer_kind
from riskcore.extract.locate import spare_columns
from riskcore.spec.plan import Rule
from riskcore.study.strategies import strategy_of

# Of rivals: more would not fit on a projector.
MOST = 6


def _use(plan: Plan, about: str = "") -> None:
    """What stands in the way is kept for the popover to show, with the answers given so far."""
    try:
        session.act(actions.compare_by, plan)
        st.session_state.pop("rival-problems", None)
    except InputError as error:
        st.session_state["rival-problems"] = about, error.problems, plan.answers


def _settle(plan: Plan, about: str) -> bool:
    """Show the problems of this column, if it has any, and try again once they are answered."""
    column, problems, answers = st.session_state.get("rival-problems", (None, [], {}))
    if column != about:
        return False
    if more := ask(problems):
        _use(plan.but(answers=plan.answers | answers | more), about)
        st.rerun()
    return any(problem.options for problem in problems)


def _columns(own: Sitting) -> dict[str, tuple[str | None, list[str]]]:
    """The kind and the values of each column that a rival can stand on. The file's unused ones come first."""
    plan, (sheet, *_) = own.analysis.plan, own.analysis.extract.sheets.values()
    found: dict[str, tuple[str | None, list[str]]] = {}
    for name in spare_columns(sheet, plan):
        kind, shown = infer_kind(sheet.columns[name]), choices(sheet.columns[name]).values()
        values = [text.rpartition(" (")[0] for text in shown] if kind == "category" else []
        found |= {name: (kind, values)} if values or kind != "category" else {}
    for name in plan.used:
        if name not in (plan.outcome, plan.id, plan.date, plan.practice) and name in own.analysis.cohort:
            spec = plan.column(name)
            found[name] = (
                spec.kind,
                list(spec.levels if spec.kind == "number" else levels(own.analysis.cohort[name])),
            )
    return found


def _add_rule(plan: Plan, condition: Condition) -> None:
    session.act(actions.compare_by, plan.but(compare=[*plan.compare, Rule.of(condition)]))


def _add(own: Sitting) -> None:
    plan, columns = own.plan, _columns(own)
    name = st.selectbox(
        "A column of the extract", columns, None, plan.label, placeholder="A score, or a measurement"
    )
    if name is None:
        return
    kind, values = columns[name]
    can_be_a_score = name not in plan.rivals and (kind == "number" or (values and name not in plan.used))
    if can_be_a_score and st.radio("Use it as", ["A score", "A fixed rule"], horizontal=True) == "A score":
        added = plan.but(rival_scores=[*plan.rival_scores, name])
        has_a_scale = plan.repeats or own.analysis.plan.column(name).scale
        if kind == "number" and added.is_score(name) and not has_a_scale:
            scale = st.selectbox("Its scale", SCALES, format_func=SCALES.__getitem__)
            added = added.with_column(name, scale=scale or None)
        if not _settle(added, name):
            st.button("Add the score", on_click=partial(_use, added, name))
    else:
        condition_form(name, kind, values, "Add the rule", partial(_add_rule, plan))


def _without(plan: Plan, name: str) -> Plan:
    return plan.but(
        rival_scores=[each for each in plan.rival_scores if each != name],
        compare=[rule for rule in plan.compare if rule.name != name],
    )


def compare_with(own: Sitting) -> None:
    plan = own.plan
    titles = {score: strategy_of(own.analysis, score).label.title for score in own.analysis.models}
    added = [name for name in plan.rivals if name not in plan.scores]
    if len(added) < MOST:
        _add(own)
    else:
        widgets.note(f"There is room for {MOST} rivals. Remove one to add another.")
    for name in added:
        if name != plan.primary_score:
            label = widgets.plain(f"Remove: {titles[name]}")
            st.button(label, f"rival-{name}", type="tertiary", on_click=partial(_use, _without(plan, name)))
    _settle(plan, "")
    if len(titles) > 1:
        scores = list(titles)
        widgets.desk_widget(
            partial(st.selectbox, options=range(len(scores)), format_func=lambda at: titles[scores[at]]),
            "The one to judge on every page, and to record",
            scores.index(plan.primary_score),
            lambda at: session.act(actions.compare_by, plan.but(evaluate=scores[at])),
        )
