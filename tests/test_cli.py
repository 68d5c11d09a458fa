import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

from riskcore.demo import demo_table
from tests.synthetic import cohort

INTERVALS = ["auc", "oe_ratio", "calibration_slope", "calibration_in_the_large"]


@pytest.fixture
def other(tmp_path):
    rows = demo_table(4000).to_pandas()
    table = {
        "status": rows.major_event_30d.map({0: "Alive", 1: "Died"}),
        "age": rows.age,
        "trop": rows.troponin_ng_l,
    }
    pd.DataFrame(table | {"site": rows.arrival_month % 3}).to_csv(tmp_path / "other.csv", index=False)
    return [tmp_path / "other.csv", "--outcome", "status", "--predictors", "age,trop"]


def test_the_json_has_the_agreed_shape_from_either_format(cli, workbook, tmp_path):
    cli("demo", tmp_path / "same.csv", "--seed", 11, "--rows", 6000)
    found = cli("evaluate", workbook, "--json")
    assert found == cli("evaluate", tmp_path / "same.csv", "--json")
    assert (
        found["rows"]["read"]
        == 6000
        == found["rows"]["analysed"] + sum(s["rows"] for s in found["rows"]["left_out"])
    )
    for model in (found["model_a"], found["model_b"]):
        assert all(
            model[name]["lower"] < model[name]["estimate"] < model[name]["upper"] for name in INTERVALS
        )
        assert model["decision"]["threshold"] == 1 / 41
        assert model["decision"]["caught"] + model["decision"]["missed"] == found["evaluation"]["events"]


def test_the_text_and_the_tables(cli, workbook):
    assert "acts as ratio 103" in cli("evaluate", workbook).stdout
    tables = cli("evaluate", workbook, "--tables", "--cross-validate", "--json")["tables"]
    assert {"deciles", "subgroups", "characteristics", "odds_ratios", "decoys", "cross_validation"} <= set(
        tables
    )


def test_a_question_exits_with_its_answers_and_each_way_of_answering_agrees(cli, other):
    refusal = cli("evaluate", *other, status=2)
    assert (refusal.stdout, '--answer "status:yes(alive/died)=died"' in refusal.stderr) == ("", True)
    answered = cli("evaluate", *other, "--answer", "status:yes(alive/died)=died", "--json")
    assert answered == cli("evaluate", *other, "--event", "Died", "--json")


def test_the_plan_options(cli, other):
    found = cli(
        "evaluate", *other, "--event", "Died", "--missing", "exclude", "--split", "site=1,2", "--json"
    )
    rows = pd.read_csv(other[0]).dropna()
    assert (found["rows"]["analysed"], found["evaluation"]["n"]) == (len(rows), (rows.site > 0).sum())


@pytest.mark.parametrize(
    ("options", "words"),
    [
        *[(["--ratio", ratio], "strictly between 0 and 1") for ratio in ("0", "-1", "inf", "nan")],
        (["--test-share", "1.5"], "share"),
        (["--split", "luck"], "file-order"),
        (["--predictors", "age"], "need --outcome"),
        (["--outcome", "major_event_30d", "--predictors", "agee"], "perhaps “age”"),
    ],
)
def test_bad_options_exit_with_2_and_the_remedy(cli, workbook, options, words):
    assert words in cli("evaluate", workbook, *options, status=2).stderr


def test_report_review_and_adopt(cli, workbook, tmp_path):
    cli("report", workbook, "--out", tmp_path / "open")
    assert {file.name for file in (tmp_path / "open").iterdir()} == {
        "brief.docx",
        "brief.html",
        "slides.pptx",
        "technical-report.html",
        "tables.xlsx",
    }
    cli("report", workbook, "--out", tmp_path, "--restricted")
    record = tmp_path / "record.json"
    signed = record.read_bytes()
    assert (
        "already holds"
        in cli("report", workbook, "--ratio", 9, "--out", tmp_path, "--restricted", status=2).stderr
    )
    assert record.read_bytes() == signed
    cli("report", workbook, "--record", record, "--out", tmp_path / "again", "--restricted")
    assert (tmp_path / "again" / "brief.html").read_bytes() == (tmp_path / "brief.html").read_bytes()

    cli("demo", tmp_path / "later.csv", "--later")
    found = cli(
        "review", record, tmp_path / "later.csv", "--out", tmp_path / "next", "--adopt", "level", "--json"
    )
    assert (found["verdict"], "model_b" in found) == ("investigate", False)
    assert json.loads((tmp_path / "next" / "record.json").read_text("utf-8"))["replaces"] == found["record"]
    assert "the very file" in cli("review", record, workbook).stdout
    assert "not a valid record" in cli("review", workbook, workbook, status=2).stderr


def in_a_shell(arguments, **environment):
    command = f'"{sys.executable}" -c "from riskcore.cli import main; main()" {arguments}'
    return subprocess.run(command, shell=True, capture_output=True, env=os.environ | environment)


def test_output_under_windows_default_encoding_is_whole(cli, workbook):
    written = in_a_shell(f'evaluate "{workbook}"', PYTHONIOENCODING="cp1252").stdout.decode("utf-8")
    assert "−" in written
    assert written.splitlines() == cli("evaluate", workbook).stdout.splitlines()


@pytest.mark.parametrize("name", ["vital status", 'cost $5 "net"'])
def test_a_suggested_answer_can_be_pasted_into_this_shell(cli, tmp_path, name):
    path, plan = tmp_path / "rows.csv", tmp_path / "plan.json"
    pd.DataFrame({name: ["Alive", "Died"] * 10, "risk": [0.1, 0.3] * 10}).to_csv(path, index=False)
    plan.write_text(json.dumps({"outcome": name, "scores": ["risk"]}))
    suggested = re.search(r"--answer .*=died.", cli("evaluate", path, "--plan", plan, status=2).stderr)[0]
    found = json.loads(in_a_shell(f'evaluate "{path}" --plan "{plan}" --json {suggested}').stdout)
    assert found["evaluation"] == {"n": 20, "events": 10}


def test_demo_never_writes_over_an_extract_unless_forced(cli, tmp_path):
    (path := tmp_path / "real.csv").write_text("real rows")
    assert "--force" in cli("demo", path, status=2).stderr and path.read_text() == "real rows"
    cli("demo", path, "--force", "--rows", 100)
    assert path.read_text().startswith("patient_id")


def test_a_failed_write_leaves_no_half_pack(cli, workbook, tmp_path, monkeypatch):
    def full_disk(path, content, write=Path.write_bytes):
        if "slides" in path.name:
            raise OSError(28, "No space left on device")
        write(path, content)

    monkeypatch.setattr(Path, "write_bytes", full_disk)
    assert "No space left" in cli("report", workbook, "--out", tmp_path / "pack", status=2).stderr
    assert list((tmp_path / "pack").iterdir()) == []


def test_a_signed_record_cannot_be_reported_at_another_ratio_and_is_called_restricted(
    cli, workbook, tmp_path
):
    assert (
        "record.json is restricted"
        in cli("report", workbook, "--out", tmp_path, "--restricted", "--ratio", 25).stderr
    )
    again = ["report", workbook, "--record", tmp_path / "record.json", "--out", tmp_path / "again"]
    assert "ratio of 25, so --ratio cannot change it" in cli(*again, "--ratio", 40, status=2).stderr
    cli(*again, "--ratio", 25)


def test_a_new_plan_judges_every_row_and_tables_bring_the_findings(cli, other):
    found = cli("evaluate", *other, "--event", "Died", "--tables", "--json")
    assert found["evaluation"]["n"] == found["rows"]["analysed"]
    assert {"calibration", "groups_off", "least_caught"} <= set(found["findings"])
    assert (
        cli("evaluate", *other, "--event", "Died", "--test-share", 0.5, "--json")["evaluation"]["n"] == 2000
    )


def test_an_event_with_a_comma_codes_as_categories_and_a_date_with_no_follow_up(cli, other):
    table = pd.read_csv(other[0]).replace("Died", "Died, in hospital")
    table.to_csv(other[0], index=False)
    given = ["evaluate", *other[:-1], "age,site", "--event", "Died, in hospital"]
    found = cli(*given, "--categories", "site", "--json", "--tables")
    assert len(found["tables"]["odds_ratios"]) > len(
        cli(*given, "--json", "--tables")["tables"]["odds_ratios"]
    )
    assert "Add it to --predictors" in cli(*given, "--categories", "sight", status=2).stderr
    assert "needs --follow-up" in cli(*given, "--extracted-on", "2026-01-05", status=2).stderr


def test_several_extracts_are_reviewed_in_order_and_their_history_is_carried_on(cli, tmp_path):
    files = [tmp_path / f"{seed}.csv" for seed in range(4)]
    for seed, file in enumerate(files):
        cohort(1000 + seed, seed).to_csv(file, index=False)
    cli("report", files[0], "--outcome", "y", "--risk", "risk", "--out", tmp_path, "--restricted")
    cli("review", tmp_path / "record.json", *files[1:3], "--out", tmp_path / "next", "--restricted")
    found = cli("review", tmp_path / "next" / "history.json", files[3], "--json")
    assert [period["n"] for period in found["periods"]] == [1001, 1002, 1003]
    assert (found["evaluation"]["n"], found["followed"], found["groups_off"]) == (1003, None, [])
    assert (tmp_path / "next" / "review.docx").exists()
