"""The options that commands share, and the Plan and Meeting that they state."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from riskcore.extract.read import Readable, with_events
from riskcore.spec.chest_pain import CHEST_PAIN
from riskcore.spec.meeting import DEFAULT_RATIO, Meeting, checked_ratio
from riskcore.spec.plan import Plan, Repeats, Rule
from riskcore.spec.problems import InputError
from riskcore.spec.record import Record
from riskcore.study.analysis import Analysis, analyse
from riskcore.study.sweep import ratio_at_cut_off

FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
FOLDER = click.Path(file_okay=False, path_type=Path)


def _answers(_context: click.Context, _option: click.Parameter, given: tuple[str, ...]) -> dict[str, str]:
    if not all("=" in answer for answer in given):
        raise click.BadParameter("write it as KEY=VALUE, as the question shows")
    return dict(answer.split("=", 1) for answer in given)


def _listed(_context: click.Context, _option: click.Parameter, given: str | None) -> list[str]:
    return [part.strip() for part in (given or "").split(",") if part.strip()]


answer_option = click.option(
    "--answer", "answers", multiple=True, callback=_answers, help="Answer a question: KEY=VALUE."
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print strict JSON.")
restricted_option = click.option(
    "--restricted", is_flag=True, help="Exact counts, not the circulation copies."
)


def plan_options(command: Callable[..., None]) -> Callable[..., None]:
    options = [
        click.argument("extract", type=FILE),
        click.option(
            "--plan", "plan_file", type=FILE, help="A saved plan. The default is the chest-pain plan."
        ),
        click.option("--outcome", help="The outcome column, to build a plan from these options."),
        click.option("--event", multiple=True, help="The outcome's values for an event: A,B or repeated."),
        click.option("--categories", callback=_listed, help="Columns whose numbers are codes: A,B,..."),
        click.option("--predictors", callback=_listed, help="Columns to fit: A,B,..."),
        click.option("--risk", callback=_listed, help="Existing scores to evaluate: A,B,..."),
        click.option(
            "--scale", type=click.Choice(["probability", "percent", "points"]), help="Of the scores."
        ),
        click.option("--id", "identifier", help="The patient id column."),
        click.option("--date", help="The date column."),
        click.option("--subgroups", callback=_listed, help="More columns to report by: A,B,..."),
        click.option("--site", help="The column that names each row's site."),
        click.option("--practice", help="The column that says what was actually done."),
        click.option(
            "--compare",
            multiple=True,
            help="A fixed rule, COLUMN>=V, COLUMN<=V or COLUMN=A,B; or a score's COLUMN.",
        ),
        click.option("--stay", help="For a score that repeats: the column that names each score's stay."),
        click.option("--time", help="With --stay: when each score was written."),
        click.option(
            "--event-time", help="With --stay: when the event came. Without --outcome, it is that too."
        ),
        click.option("--events", type=FILE, help="With --stay: a second file, that lists the events."),
        click.option(
            "--min-warning", type=float, help="Hours by which a score must precede the event.  [default: 0]"
        ),
        click.option("--alert-every", type=float, help="Hours between a stay's alerts.  [default: 12]"),
        click.option("--evaluate", help="The score or rule to judge and record, in place of the first."),
        click.option(
            "--follow-up", type=click.IntRange(0), help="The days that an outcome takes to be known."
        ),
        click.option(
            "--extracted-on",
            type=click.DateTime(["%Y-%m-%d"]),
            help="The date of the extract. Without it, follow-up is taken to be finished.",
        ),
        click.option(
            "--missing", type=click.Choice(["keep", "exclude"]), help="Rows with a missing predictor."
        ),
        click.option(
            "--split", help="every-row, patient, file-order, date, or COLUMN=VALUE to hold those rows out."
        ),
        click.option("--test-share", type=float, help="The share held out.  [default: 0.35]"),
        click.option("--seed", type=int, help="Of the split.  [default: 7]"),
        click.option("--ratio", type=float, default=DEFAULT_RATIO, show_default=True, help="The cost ratio."),
        click.option(
            "--cut-off", type=float, help="In place of --ratio: a cut-off in the score's own units."
        ),
        click.option("--admit-ratio", type=float, help="A smaller ratio, that parts observe from admit."),
        answer_option,
    ]
    for option in reversed(options):
        command = option(command)
    return command


def _repeats(given: dict[str, Any], planned: Repeats | None) -> Repeats | None:
    options = {"warning_hours": "min_warning", "hours_between_alerts": "alert_every"}
    stated = {name: given[options.get(name, name)] for name in Repeats.model_fields}
    fields = dict(planned or {}) | {name: value for name, value in stated.items() if value is not None}
    if (fields or given["events"]) and not {"stay", "time", "event_time"} <= set(fields):
        raise InputError("A score that repeats needs all of --stay, --time and --event-time.")
    return Repeats.checked(fields) if fields else None


def _plan(given: dict[str, Any]) -> Plan:
    if not given["plan_file"] and _repeats(given, None):
        if not (given["risk"] or given["compare"]):
            raise InputError("Name the score that repeats with --risk.")
        given = given | {"outcome": given["outcome"] or given["event_time"]}
    rules = [Rule.parse(text) for text in given["compare"] if re.search("[<>=≥≤]", text)]
    rival_scores = [text for text in given["compare"] if not re.search("[<>=≥≤]", text)]
    if given["outcome"] and given["plan_file"]:
        raise InputError("Give either --plan or --outcome, not both.")
    if given["outcome"]:
        plan = Plan.checked(
            {
                "outcome": given["outcome"],
                "predictors": given["predictors"],
                "scores": given["risk"],
                "compare": rules,
            }
        )
    elif given["predictors"] or given["risk"]:
        raise InputError("--predictors and --risk need --outcome, the column that holds the outcome.")
    else:
        plan = Plan.checked(given["plan_file"].read_bytes()) if given["plan_file"] else CHEST_PAIN
    plan = plan.repeating(_repeats(given, plan.repeats))
    if given["event"]:  # what an earlier analysis settled was for other values
        plan = plan.with_column(plan.outcome, yes=given["event"], no=[], kind=None)
    if given["extracted_on"] and given["follow_up"] is None and not plan.follow_up_days:
        raise InputError("--extracted-on needs --follow-up, the days that an outcome takes to be known.")
    for name in given["categories"]:
        if name not in (*plan.predictors, *plan.subgroups, *given["subgroups"]):
            raise InputError(f"--categories names “{name}”. Add it to --predictors or --subgroups.")
    stated = [
        (given["categories"], "kind", "category"),
        (plan.predictors, "missing", given["missing"]),
        (plan.scores, "scale", given["scale"]),
    ]
    for names, field, value in stated:
        for name in names if value else []:
            plan = plan.with_column(name, **{field: value})
    split = {
        field: given[key]
        for field, key in [("share", "test_share"), ("seed", "seed")]
        if given[key] is not None
    }
    if given["split"]:
        column, equals, values = given["split"].partition("=")
        held_out = {"column": column, "values": values.split(",")} if equals else None
        split |= {"method": "column" if equals else column, "held_out": held_out}
    elif "share" in split and plan.split.method in ("automatic", "every-row"):
        split["method"] = "patient"  # only a hold-out has a share
    named = [given["site"], given["practice"], *given["subgroups"]]
    return plan.but(
        compare=list(dict.fromkeys([*plan.compare, *rules])),
        rival_scores=list(dict.fromkeys([*plan.rival_scores, *rival_scores])),
        evaluate=given["evaluate"] or plan.evaluate,
        id=given["identifier"] or plan.id,
        date=given["date"] or plan.date,
        site=given["site"] or plan.site,
        practice=given["practice"] or plan.practice,
        subgroups=list(dict.fromkeys([*plan.subgroups, *given["subgroups"]])),
        # A column that is asked for by name must not be passed over when the file lacks it.
        optional=[name for name in plan.optional if name not in named],
        follow_up_days=plan.follow_up_days if given["follow_up"] is None else given["follow_up"],
        extracted_on=given["extracted_on"].date() if given["extracted_on"] else plan.extracted_on,
        split=plan.split.but(**split),
        answers=plan.answers | given["answers"],
    )


def _is_typed(name: str) -> bool:
    return click.get_current_context().get_parameter_source(name) is click.core.ParameterSource.COMMANDLINE


def extract_from(path: Path, events: Path | None) -> Readable:
    return with_events(path, events) if events else path


def analysed(given: dict[str, Any]) -> tuple[Analysis, Meeting]:
    ratio, cut_off = checked_ratio(given["ratio"]), given["cut_off"]
    if cut_off is not None and _is_typed("ratio"):
        raise InputError("Give either --ratio or --cut-off, not both.")
    plan = _plan(given)
    analysis = analyse(extract_from(given["extract"], given["events"]), plan)
    ratio = ratio if cut_off is None else ratio_at_cut_off(analysis, cut_off)
    return analysis, Meeting.checked({"ratio": ratio, "admit_ratio": given["admit_ratio"]})


def refuse_changes(record: Record, given: dict[str, Any]) -> None:
    """A paper with a record's signatures must show what was signed."""
    context = click.get_current_context()
    stated = [
        option.opts[0]
        for option in context.command.params
        if isinstance(option, click.Option)
        and option.name in given
        and _is_typed(option.name)
        and (option.name, given[option.name]) != ("ratio", record.meeting.ratio)
        and option.name != "events"
    ]
    if stated:
        raise InputError(
            f"The record was signed with its own plan, at a ratio of {record.meeting.ratio:g}, so "
            f"{', '.join(stated)} cannot change it. Leave out one or the other."
        )
