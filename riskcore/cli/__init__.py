"""The command line."""

import datetime
import io
import json
import os
import re
import shlex
import sys
from itertools import zip_longest
from pathlib import Path
from typing import Any

import click

from riskcore import demo as synthetic
from riskcore import demo_alerts, demo_trust
from riskcore.cli.files import write_files, write_papers
from riskcore.cli.options import (
    FILE,
    FOLDER,
    analysed,
    answer_option,
    extract_from,
    json_option,
    plan_options,
    refuse_changes,
    restricted_option,
)
from riskcore.pack import report_files, review_files
from riskcore.present.terminal import analysis_text, review_text, tables_text
from riskcore.spec.meeting import DEFAULT_SHIFT
from riskcore.spec.problems import InputError
from riskcore.spec.record import Record
from riskcore.study import results
from riskcore.study.evidence import gather_answers
from riskcore.study.record import make_record, reproduce
from riskcore.study.review import run_review
from riskcore.study.review_evidence import review_evidence
from riskcore.study.strategies import b_if_any
from riskcore.study.validation import cross_validate

OPTIONS_SHOWN = 12
DEMOS = {
    "chest-pain": (synthetic.demo_table, synthetic.ROWS),
    "trust": (demo_trust.trust_table, demo_trust.ROWS),
    "alerts": (demo_alerts.alerts_table, demo_alerts.ROWS),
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


def _print_json(found: dict[str, Any]) -> None:
    click.echo(json.dumps(results.plain(found), indent=2, allow_nan=False))


@click.group(cls=Commands, invoke_without_command=True)
@click.option("--port", type=click.IntRange(1, 65535), help="The dashboard's port.  [default: 8501]")
@click.version_option(package_name="riskcore")
@click.pass_context
def main(context: click.Context, port: int | None) -> None:
    """See what a risk score does at the trade-off you choose. With no command, open the dashboard."""
    if context.invoked_subcommand is None:
        from streamlit.web.cli import main as streamlit

        package = Path(__file__).parents[1]
        home = package / "dashboard" if (package / "dashboard").is_dir() else package.parent
        streamlit(["run", str(home / "app.py"), *(["--server.port", str(port)] if port else [])])


@main.command()
@click.argument("out", type=click.Path(dir_okay=False, path_type=Path))
@click.option("--kind", type=click.Choice(list(DEMOS)), default="chest-pain", show_default=True)
@click.option("--rows", type=click.IntRange(1), help="  [default: 9,060; 24,000 for a trust; 250,000 scores]")
@click.option("--seed", type=click.IntRange(0, 2**32 - 1), default=synthetic.SEED, show_default=True)
@click.option("--later", is_flag=True, help="The next year, in which the score overstates the risk.")
@click.option("--force", is_flag=True, help="Write over OUT if it exists.")
def demo(out: Path, kind: str, rows: int | None, seed: int, later: bool, force: bool) -> None:
    """Write a synthetic extract to OUT.xlsx or OUT.csv: chest pain at one site or three, or sepsis alerts."""
    agreed_plan = synthetic.AGREED_PLAN[: 1 if kind == "alerts" else None]
    if (suffix := out.suffix.lower()) not in (".xlsx", ".csv"):
        raise InputError(f"Cannot write “{out.name}”. End the name with .xlsx or .csv.")
    if out.exists() and not force:
        raise InputError(f"{out} exists, and may be a real extract. Choose another name, or add --force.")
    make, usual_rows = DEMOS[kind]
    table = make(rows or usual_rows, seed, later=later)
    content = synthetic.as_csv(table) if suffix == ".csv" else synthetic.as_workbook(table, agreed_plan)
    write_files({out: content}, replace=True)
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
    analysis, meeting = analysed(given)
    ratio = meeting.ratio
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
        refuse_changes(record, given)
        analysis = reproduce(record, extract_from(given["extract"], given["events"]))
    else:
        analysis, meeting = analysed(given)
        record = make_record(analysis, meeting)
    write_papers(out, {name: write() for name, write in report_files(analysis, record, restricted).items()})


@main.command()
@click.argument("record_file", metavar="RECORD", type=FILE)
@click.argument("extracts", metavar="EXTRACT [EXTRACT ...]", type=FILE, nargs=-1, required=True)
@click.option(
    "--extracted-on", type=click.DateTime(["%Y-%m-%d"]), help="The default is the date of the last row."
)
@click.option(
    "--events", type=FILE, multiple=True, help="For scores that repeat: each extract's file of events."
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
    events: tuple[Path, ...],
    out: Path | None,
    adopt: str | None,
    restricted: bool,
    answers: dict[str, str],
    as_json: bool,
) -> None:
    """Check the rule in RECORD on each new EXTRACT, oldest first."""
    if adopt and not out:
        raise InputError("--adopt writes a new record, so it needs --out.")
    if events and len(events) != len(extracts):
        raise InputError("Give --events once for each extract, in the same order.")
    record = Record.checked(record_file.read_bytes())
    sources = [extract_from(*files) for files in zip_longest(extracts, events)]
    found = run_review(
        record, *sources, extracted_on=extracted_on.date() if extracted_on else None, answers=answers
    )
    if out:
        adopted = {"record.json": found.adopt(adopt).to_json().encode()} if adopt else {}
        write_papers(
            out, {name: write() for name, write in review_files(found, restricted).items()} | adopted
        )
    if as_json:
        _print_json(results.review_summary(found))
    else:
        click.echo(review_text(review_evidence(found)))
