"""The command line."""

import datetime
import io
import json
import os
import re
import shlex
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import click

from riskcore import demo as synthetic
from riskcore import demo_trust
from riskcore.pack import report_files, review_files
from riskcore.present.terminal import analysis_text, review_text, tables_text
from riskcore.spec.chest_pain import CHEST_PAIN
from riskcore.spec.meeting import DEFAULT_RATIO, DEFAULT_SHIFT, Meeting, checked_ratio
from riskcore.spec.plan import Plan, Rule
from riskcore.spec.problems import InputError
from riskcore.spec.record import Record
from riskcore.study import results
from riskcore.study.analysis import analyse
from riskcore.study.evidence import gather_answers
from riskcore.study.record import make_record, reproduce
from riskcore.study.review import run_review
from riskcore.study.review_evidence import review_evidence
from riskcore.study.strategies import b_if_any
from riskcore.study.validation import cross_validate

FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
FOLDER = click.Path(file_okay=False, path_type=Path)
OPTIONS_SHOWN = 12
DEMOS = {
    "chest-pain": (synthetic.demo_table, synthetic.ROWS),
    "trust": (demo_trust.trust_table, demo_trust.ROWS),
}


def _quoted(argument: str) -> str:
    """In double quotes, which Command Prompt, PowerShell and Unix shells all read alike, where those do."""
    if os.name != "nt" and re.search(r'["$`\\!]', argument):
        return shlex.quote(argument)
    return '"' + argument.replace('"', '""') + '"'


class Commands(click.Group):
    def main(self, *args: Any, **kwargs: Any) -> Any:
        # Windows would write a redirected stream in a code page that lacks the minus sign and users' text.
        for stream in (sys.stdout, sys.stderr):
            if isinstance(stream, io.TextIOWrapper):
                stream.reconfigure(encoding="utf-8", errors="backslashreplace")
        return super().main(*args, **kwargs)

    def invoke(self, context: click.Context) -> Any:
        try:
            return super().invoke(context)
        except InputError as error:
            for problem in error.problems:
                click.echo(str(problem), err=True)
                for answer, meaning in list(problem.options.items())[:OPTIONS_SHOWN]:
                    click.echo(f"    --answer {_quoted(f'{problem.key}={answer}')}    {meaning}", err=True)
                if problem.several:
                    click.echo(
                        "    Join several values with |. For the outcome, --event does the same.", err=True
                    )
        except OSError as error:
            if error.filename is None:
                raise
            click.echo(f"Cannot use {error.filename}: {error.strerror}. Choose another path.", err=True)
        raise click.exceptions.Exit(2)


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
        click.option("--admit-ratio", type=float, help="A smaller ratio, that parts observe from admit."),
        answer_option,
    ]
    for option in reversed(options):
        command = option(command)
    return command


def _plan(given: dict[str, Any]) -> Plan:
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


def _meeting(given: dict[str, Any]) -> Meeting:
    return Meeting.checked({"ratio": checked_ratio(given["ratio"]), "admit_ratio": given["admit_ratio"]})


def _refuse_changes(record: Record, given: dict[str, Any]) -> None:
    """A paper with a record's signatures must show what was signed."""
    context = click.get_current_context()
    stated = [
        option.opts[0]
        for option in context.command.params
        if isinstance(option, click.Option)
        and option.name in given
        and context.get_parameter_source(option.name) is click.core.ParameterSource.COMMANDLINE
        and (option.name, given[option.name]) != ("ratio", record.meeting.ratio)
    ]
    if stated:
        raise InputError(
            f"The record was signed with its own plan, at a ratio of {record.meeting.ratio:g}, so "
            f"{', '.join(stated)} cannot change it. Leave out one or the other."
        )


def _print_json(found: dict[str, Any]) -> None:
    click.echo(json.dumps(results.plain(found), indent=2, allow_nan=False))


def _write(files: dict[Path, bytes], *, replace: bool = False) -> None:
    """All of them or none, and never over another file unless asked: it may be a signed record."""
    if taken := [
        path for path in files if not replace and path.exists() and path.read_bytes() != files[path]
    ]:
        names = ", ".join(path.name for path in taken)
        raise InputError(f"{taken[0].parent} already holds {names}. Choose another folder, or move them.")
    drafts = {path: path.with_name(f".{path.name}.part") for path in files}
    try:
        for path, draft in drafts.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            draft.write_bytes(files[path])
        for path, draft in drafts.items():
            draft.replace(path)
    except OSError as error:
        for draft in drafts.values():
            with suppress(OSError):
                draft.unlink()
        raise InputError(f"Cannot write {path}: {error.strerror}. Choose another place.") from None


def _write_papers(folder: Path, files: dict[str, bytes]) -> None:
    _write({folder / name: content for name, content in files.items()})
    for name in files:
        click.echo(f"Wrote {folder / name}", err=True)
    for name in sorted({"record.json", "history.json"} & set(files)):
        click.echo(f"{name} is restricted: it holds exact small counts. Do not forward it.", err=True)


@click.group(cls=Commands, invoke_without_command=True)
@click.option("--port", type=click.IntRange(1, 65535), help="The dashboard's port.  [default: 8501]")
@click.version_option(package_name="riskcore")
@click.pass_context
def main(context: click.Context, port: int | None) -> None:
    """See what a risk score does at the trade-off you choose. With no command, open the dashboard."""
    if context.invoked_subcommand is None:
        from streamlit.web.cli import main as streamlit

        package = Path(__file__).parent
        home = package / "dashboard" if (package / "dashboard").is_dir() else package.parent
        streamlit(["run", str(home / "app.py"), *(["--server.port", str(port)] if port else [])])


@main.command()
@click.argument("out", type=click.Path(dir_okay=False, path_type=Path))
@click.option("--kind", type=click.Choice(list(DEMOS)), default="chest-pain", show_default=True)
@click.option("--rows", type=click.IntRange(1), help="  [default: 9,060, or 24,000 for a trust]")
@click.option("--seed", type=click.IntRange(0, 2**32 - 1), default=synthetic.SEED, show_default=True)
@click.option("--later", is_flag=True, help="The next year, in which the true log-odds are 0.95 lower.")
@click.option("--force", is_flag=True, help="Write over OUT if it exists.")
def demo(out: Path, kind: str, rows: int | None, seed: int, later: bool, force: bool) -> None:
    """Write a synthetic chest-pain extract, of one hospital or a trust of three, to OUT.xlsx or OUT.csv."""
    writers = {".xlsx": synthetic.as_workbook, ".csv": synthetic.as_csv}
    if out.suffix.lower() not in writers:
        raise InputError(f"Cannot write “{out.name}”. End the name with .xlsx or .csv.")
    if out.exists() and not force:
        raise InputError(f"{out} exists, and may be a real extract. Choose another name, or add --force.")
    make, usual_rows = DEMOS[kind]
    table = make(rows or usual_rows, seed, later=later)
    _write({out: writers[out.suffix.lower()](table)}, replace=True)
    click.echo(f"Wrote {len(table):,} synthetic rows to {out}")


@main.command()
@plan_options
@click.option(
    "--shift", type=click.FloatRange(-5, 5), default=DEFAULT_SHIFT, show_default=True, help="Model B's."
)
@click.option("--tables", "with_tables", is_flag=True, help="Add every table of evidence.")
@click.option("--cross-validate", "with_folds", is_flag=True, help="Add repeated cross-validation.")
@json_option
def evaluate(shift: float, with_tables: bool, with_folds: bool, as_json: bool, **given: Any) -> None:
    """Print what the score does on EXTRACT at a cost ratio."""
    meeting, ratio = _meeting(given), given["ratio"]
    analysis = analyse(given["extract"], _plan(given))
    tables = results.tables(analysis, ratio) if with_tables else {}
    tables |= {"cross_validation": cross_validate(analysis)} if with_folds else {}
    if as_json:
        found = results.summary(analysis, ratio, shift=shift, admit_ratio=meeting.admit_ratio)
        found |= {"findings": results.findings(analysis, ratio)} if with_tables else {}
        found |= {"sites": results.sites_summary(analysis)} if with_tables and analysis.plan.site else {}
        _print_json(found | ({"tables": tables} if tables else {}))
    else:
        answers = gather_answers(analysis, meeting, b_if_any(analysis, shift))
        click.echo(analysis_text(answers) + tables_text(tables))


@main.command()
@plan_options
@click.option(
    "--record", "record_file", type=FILE, help="Reproduce this record's reports, with its plan and minutes."
)
@click.option("--out", type=FOLDER, required=True, help="The folder to write to.")
@restricted_option
def report(record_file: Path | None, out: Path, restricted: bool, **given: Any) -> None:
    """Write the brief, slides, report and workbook; with --restricted, the record and meeting page too."""
    if record_file:
        record = Record.checked(record_file.read_bytes())
        _refuse_changes(record, given)
        analysis = reproduce(record, given["extract"])
    else:
        meeting, analysis = _meeting(given), analyse(given["extract"], _plan(given))
        record = make_record(analysis, meeting)
    _write_papers(out, {name: write() for name, write in report_files(analysis, record, restricted).items()})


@main.command()
@click.argument("record_file", metavar="RECORD", type=FILE)
@click.argument("extracts", metavar="EXTRACT [EXTRACT ...]", type=FILE, nargs=-1, required=True)
@click.option(
    "--extracted-on", type=click.DateTime(["%Y-%m-%d"]), help="The default is the date of the last row."
)
@click.option("--out", type=FOLDER, help="Write the report here and, with --restricted, the history.")
@click.option(
    "--adopt", type=click.Choice(["level", "level and slope", "refit"]), help="Write its record to --out."
)
@restricted_option
@answer_option
@json_option
def review(
    record_file: Path,
    extracts: tuple[Path, ...],
    extracted_on: datetime.datetime | None,
    out: Path | None,
    adopt: str | None,
    restricted: bool,
    answers: dict[str, str],
    as_json: bool,
) -> None:
    """Check the rule in RECORD on each new EXTRACT, oldest first."""
    if adopt and not out:
        raise InputError("--adopt writes a new record, so it needs --out.")
    record = Record.checked(record_file.read_bytes())
    found = run_review(
        record, *extracts, extracted_on=extracted_on.date() if extracted_on else None, answers=answers
    )
    if out:
        adopted = {"record.json": found.adopt(adopt).to_json().encode()} if adopt else {}
        _write_papers(
            out, {name: write() for name, write in review_files(found, restricted).items()} | adopted
        )
    if as_json:
        _print_json(results.review_summary(found))
    else:
        click.echo(review_text(review_evidence(found)))
