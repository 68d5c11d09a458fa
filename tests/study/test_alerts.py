"""A score that repeats within a stay, against a plain loop over the stays."""

import io
import json
import re
import statistics
from collections import defaultdict
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import riskcore
from riskcore import InputError, Meeting, Plan, Record, Repeats, Rule, analyse, summary, with_events
from riskcore.demo_alerts import SEPSIS, alerts_table
from riskcore.pack import report_files
from riskcore.study.sites import at_site
from riskcore.study.sweep import ratio_at_cut_off

REPEATS = Repeats(stay="stay", time="at", event_time="onset")
PLAN = Plan(outcome="ill", scores=["score"], repeats=REPEATS)
LONDON = ZoneInfo("Europe/London")


def ward(seed=1, stays=120, start=datetime(2026, 10, 22, tzinfo=UTC)):
    """Scores at uneven times, over the days around the end of British summer time."""
    random, rows = np.random.default_rng(seed), []
    for stay in range(stays):
        minutes = np.sort(random.integers(0, 60 * 60, random.integers(1, 25)) // 30 * 30)
        arrived, ill = start + timedelta(hours=int(random.integers(0, 200))), stay % 4 == 0
        onset = arrived + timedelta(minutes=30 * int(random.integers(0, 130))) if ill else None
        for minute in minutes.tolist():
            score = int(random.integers(0, 10) + 4 * ill * random.random())
            rows.append(
                (
                    f"{stay:04}",
                    arrived + timedelta(minutes=minute),
                    score,
                    onset,
                    int(ill),
                    "AB"[stay % 3 == 0],
                )
            )
    return pd.DataFrame(rows, columns=["stay", "at", "score", "onset", "ill", "site"])


def by_hand(table, alerts_at, warning_hours=0, every=12):
    stays = defaultdict(list)
    for row in table.itertuples():
        if not row.ill or row.at < row.onset - timedelta(hours=warning_hours):
            stays[row.stay].append(row)
    alerted, alerts, warnings = 0, 0, []
    for rows in stays.values():
        first, times = min(row.at for row in rows), [row.at for row in rows if alerts_at(row.score)]
        alerted += bool(times)
        alerts += len({(time - first) // timedelta(hours=every) for time in times})
        if times and rows[0].ill:
            warnings.append((rows[0].onset - min(times)) / timedelta(hours=1))
    return len(stays), alerted, len(warnings), alerts, statistics.median(warnings) if warnings else None


def ours(analysis, cut_off=None, name="score"):
    found = summary(analysis, 40 if cut_off is None else ratio_at_cut_off(analysis, cut_off))
    (line,) = (each for each in found["strategies"] if each["name"] == name)
    return (
        line["n"],
        line["admitted"],
        line["caught"],
        line["alerts"],
        line["median_warning_hours"]["estimate"],
    )


def csv(table):
    return table.to_csv(index=False).encode()


def questions(source, plan=PLAN):
    with pytest.raises(InputError) as raised:
        analyse(source, plan)
    return raised.value


def test_the_shared_case(shared, cli):
    options = "--outcome sepsis --risk score --stay stay --time scored_at --event-time sepsis_at --cut-off 10"
    found = cli("evaluate", shared.parent / "cases" / "hourly_scores.csv", *options.split(), "--json")
    decision, rows = found["model_a"]["decision"], found["rows"]
    assert found["evaluation"] == {"n": 248, "events": 42}
    assert found["model_a"]["auc"]["estimate"] == pytest.approx(0.6507, abs=5e-5)
    assert [decision[name] for name in ("admitted", "caught", "alerts")] == [96, 22, 183]
    assert decision["median_warning_hours"]["estimate"] == 9.5
    assert rows["read"] == rows["analysed"] + sum(step["rows"] for step in rows["left_out"])


@given(st.integers(0, 1000), st.sampled_from([0, 0.5, 4]), st.sampled_from([1, 7.5, 12]))
def test_a_plain_loop_agrees_at_every_threshold_in_any_order(seed, warning, every):
    table, repeats = ward(seed), REPEATS.but(warning_hours=warning, hours_between_alerts=every)
    rules = [Rule.parse(f"score>={cut}") for cut in range(seed % 3, 14, 3)] + [Rule.parse("score<=1")]
    plan = Plan(outcome="ill", compare=rules, repeats=repeats)
    found = summary(analyse(table.sample(frac=1, random_state=seed), plan), shift=None)
    for rule, line in zip(rules, found["strategies"], strict=False):
        low, high = plan.bounds(rule)
        expected = by_hand(table, lambda score, low=low, high=high: low <= score <= high, warning, every)
        counts = (line[name] for name in ("n", "admitted", "caught", "alerts"))
        assert (*counts, line["median_warning_hours"]["estimate"]) == expected


@pytest.mark.parametrize(
    "written",
    [
        lambda time: time.astimezone(LONDON).isoformat(),
        lambda time: time.astimezone(LONDON).strftime("%d/%m/%Y %H:%M %z"),
        lambda time: time.astimezone(ZoneInfo("America/St_Johns")).strftime("%m/%d/%Y %I:%M:%S %p %z"),
        lambda time: time.strftime("%Y-%m-%dT%H:%M:%S.000Z"),
        lambda time: time.strftime("%d%b%Y:%H:%M:%S").upper(),
        lambda time: time.strftime("%d-%b-%Y %I.%M.%S.000000 %p"),
        lambda time: time.strftime("%Y%m%d%H%M%S"),
        lambda time: time.strftime("%m/%d/%Y %H%M"),
        lambda time: time.strftime("%d.%m.%Y %H:%M").removesuffix(" 00:00"),
        lambda time: f"{time.timestamp() / 86400 + 25569:.8f}",
    ],
)
def test_the_slider_agrees_however_times_are_written_and_across_a_clock_change(written):
    table = ward()
    saved = table.assign(**{name: table[name].map(written, na_action="ignore") for name in ("at", "onset")})
    analysis = analyse(csv(saved.iloc[::-1]), PLAN)
    for cut in range(2, 13):
        assert ours(analysis, cut) == by_hand(table, lambda score, cut=cut: score >= cut)


def test_hours_since_arrival_a_reversed_score_and_a_site():
    table, origin = ward(), datetime(2026, 10, 22, tzinfo=UTC)
    hours = {name: (table[name] - origin).dt.total_seconds() / 3600 for name in ("at", "onset")}
    saved = table.assign(score=20 - table["score"], **hours)
    assert "What do they count?" in str(questions(saved))
    plan = PLAN.but(site="site", answers={"at:elapsed": "hours", "onset:elapsed": "hours"})
    analysis = analyse(saved, plan.but(answers=plan.answers | {"score:direction": "reversed"}))
    assert ours(analysis, 11) == by_hand(table, lambda score: score >= 9)
    assert ours(at_site(analysis, "B"), 11) == by_hand(table[table["site"] == "B"], lambda score: score >= 9)


def test_events_on_a_second_sheet_or_in_a_second_file():
    table = ward().assign(
        at=lambda t: t["at"].dt.tz_localize(None), onset=lambda t: t["onset"].dt.tz_localize(None)
    )
    scores, events = (
        table[["stay", "at", "score"]],
        table.query("ill == 1")[["stay", "onset"]].drop_duplicates(),
    )
    later = events.head(2).assign(onset=events["onset"] + timedelta(days=1))
    # The ids have lost their leading zeros, two stays had a second event, and one was never scored.
    events = pd.concat([later, events, events.head(1).assign(stay="9999")]).astype({"stay": int})
    with pd.ExcelWriter(book := io.BytesIO(), engine="openpyxl") as writer:
        events.to_excel(writer, sheet_name="Events", index=False)
        scores.to_excel(writer, sheet_name="Scores", index=False)
    for source in (book.getvalue(), with_events(csv(scores), csv(events))):
        analysis = analyse(source, PLAN)
        assert ours(analysis, 9) == by_hand(table, lambda score: score >= 9)
        assert analysis.ledger.set_aside[-1][:2] == ("Events in stays that were never scored", 1)
    assert "second file" in str(questions(csv(scores)))
    assert "Export the stays' ids alike" in str(
        questions(with_events(csv(scores), csv(events.assign(stay="x"))))
    )


@pytest.mark.parametrize(
    ("change", "said"),
    [
        (
            lambda t: t.assign(onset=t["onset"].mask(t["stay"] == "0004")),
            "blank for 1 of the stays with an event",
        ),
        (lambda t: t.assign(ill=t["ill"].mask(t["stay"] == "0004", 0)), "“ill” says no. Which is right?"),
        (lambda t: t.assign(onset=t["onset"].dt.tz_localize(None)), "no time zone"),
        (lambda t: t.assign(onset=t["onset"].dt.floor("D")), "days and no times"),
        (
            lambda t: t.assign(onset=t["onset"].mask(t["site"] == "A", t["onset"].dt.floor("D"))),
            "days and no times",
        ),
        (lambda t: t.assign(at=t["at"].dt.floor("D")), "may have come after it"),
        (lambda t: t.assign(onset=t["onset"] + timedelta(days=90)), "over 7 days after the last score"),
    ],
)
def test_doubt_about_an_event_stops_the_analysis(change, said):
    assert said in str(questions(change(ward())))


def test_a_label_that_turns_to_1_and_a_probability_need_no_question():
    table = ward()
    saved = table.assign(score=table["score"] / 20, ill=(table["at"] >= table["onset"]).astype(int))
    saved = saved[saved.groupby("stay")["ill"].transform("max") == table["ill"]]
    assert ours(analyse(saved, PLAN), 0.45) == by_hand(table.loc[saved.index], lambda score: score >= 9)


def test_a_label_can_be_the_time_of_the_event_and_later_treatment_catches_nothing():
    table = ward()
    label = table["at"] >= table["onset"]
    table["onset"] = table["at"].where(label).groupby(table["stay"]).transform("min")
    table["ill"] = table["onset"].notna().astype(int)
    saved = table.assign(label=label.astype(int), treated=label.astype(int)).drop(columns=["onset", "ill"])
    plan = Plan(
        outcome="label", scores=["score"], practice="treated", repeats=REPEATS.but(event_time="label")
    )
    analysis = analyse(saved, plan)
    assert ours(analysis, 9) == by_hand(table, lambda score: score >= 9)
    assert next(each["caught"] for each in summary(analysis)["strategies"] if each["name"] == "Today") == 0


def test_a_table_of_suspected_events():
    table = ward()
    scores, events = table[["stay", "at", "score"]], table.query("ill == 1")[["stay", "onset", "ill", "site"]]
    ruled_out = events.assign(ill=0, onset=events["onset"] - timedelta(hours=5))
    both = with_events(scores, pd.concat([events, ruled_out, ruled_out.head(1).assign(stay="0001")]))
    assert "not in the table of events" in str(questions(both))
    plan = PLAN.but(answers={"ill:unlisted": "no", "onset:timed": "ignore"})
    assert ours(analyse(both, plan), 9) == by_hand(table, lambda score: score >= 9)
    assert "perhaps “ill”" in str(questions(both, PLAN.but(outcome="il")))
    assert "only in the table of events" in str(questions(both, plan.but(subgroups=["site"])))
    assert "Which table holds the events?" in str(questions(with_events(table, events)))


@pytest.mark.parametrize(
    ("stay", "time", "written"),
    [
        ("FIN", "taken", lambda at: at.dt.strftime("%d%b%Y:%H:%M:%S")),
        ("visit_occurrence_id", "taken", lambda at: at.dt.strftime("%b %d %Y %I:%M%p")),
        ("pid", "day", lambda at: at.dt.date.astype(str)),
        ("nhs_number", "charttime", lambda at: at.map(datetime.timestamp)),
        ("patientunitstayid", "hour_of_stay", lambda at: at.index.to_series()),
    ],
)
def test_repeated_scores_are_noticed_under_other_names(stay, time, written):
    table = ward()
    table = pd.DataFrame({stay: table["stay"], time: written(table["at"]), "ill": table["ill"], "risk": 0.1})
    assert "repeated scores" in str(questions(table, Plan(outcome="ill", scores=["risk"])))


def test_repeated_scores_are_noticed_and_re_attendances_are_not():
    table, plain = ward().assign(score=lambda t: t["score"] / 20), Plan(outcome="ill", scores=["score"])
    for plan in (plain, plain.but(id="stay"), plain.but(id="stay", date="at")):
        assert [problem.key for problem in questions(table, plan).problems] == ["repeats"]
    assert "--stay stay --time at" in str(questions(table, plain.but(answers={"repeats": "stays"})))
    assert len(analyse(table, plain.but(answers={"repeats": "separate"})).cohort) == len(table)
    days = np.random.default_rng(1).uniform(0, 730, len(table))
    visits = table.assign(at=pd.Timestamp("2025-01-01") + pd.to_timedelta(days.round(2), unit="D"))
    visits["arrival_hour"] = visits["at"].dt.hour
    assert len(analyse(visits, plain.but(id="stay", date="at")).cohort) == len(table)


def test_what_has_no_time_of_alert_is_refused():
    with pytest.raises(InputError, match="no predictors"):
        PLAN.but(predictors=["site"])
    with pytest.raises(InputError, match="no zone to observe"):
        summary(analyse(ward(), PLAN), admit_ratio=2)
    assert "more than one “site”" in str(
        questions(ward().assign(site=lambda t: t.index % 2), PLAN.but(id="site"))
    )


@pytest.fixture(scope="module")
def sepsis():
    table = alerts_table(100_000, 2).to_pandas()
    return table, analyse(table, SEPSIS)


def test_the_papers_speak_of_stays_and_hide_small_counts(sepsis):
    _, analysis = sepsis
    record, decision = riskcore.make_record(analysis), summary(analysis)["model_a"]["decision"]
    ((reason, aside, _),) = analysis.ledger.set_aside
    exact, circulated = (
        report_files(analysis, record, each)["brief.html"]().decode() for each in (True, False)
    )
    assert (
        0 < aside <= 7
        and f"{reason.lower()} ({aside})" in exact
        and f"{reason.lower()} (hidden)" in circulated
    )
    assert f"That is {decision['alerts_a_day']:.1f} alerts a day" in exact
    assert (
        f"{decision['alerts']:,} in all" in exact
        and f"{5 * round(decision['alerts'] / 5):,} in all" in circulated
    )
    assert "on all rows" not in report_files(analysis, record, True)["technical-report.html"]().decode()
    assert "how long before" in exact and "how long before" not in circulated
    assert not re.findall(r"\w* ?(?<!\")(?:admit|attendance|sent home|Beds).{20}", exact)
    assert all(
        make() for restricted in (True, False) for make in report_files(analysis, record, restricted).values()
    )


def test_a_warning_that_is_hidden_is_not_said_to_rest_on_too_few(sepsis):
    _, analysis = sepsis
    ratio = next(k for k in range(40, 500) if summary(analysis, k)["model_a"]["decision"]["missed"] <= 7)
    assert summary(analysis, ratio)["model_a"]["decision"]["missed"]
    brief = report_files(analysis, riskcore.make_record(analysis, Meeting(ratio=ratio)))["brief.html"]()
    assert 'data-model="a" data-figure="warning">–</b> hidden' in brief.decode()


def test_a_record_restores_and_is_reviewed_by_the_stay(sepsis):
    table, analysis = sepsis
    record = Record.checked(riskcore.make_record(analysis, Meeting(ratio=30)).to_json())
    assert summary(riskcore.reproduce(record, table), 30) == summary(analysis, 30)
    assert "S10000" not in json.dumps(record.model_dump(mode="json"))
    later = alerts_table(100_000, 2, later=True).to_pandas()
    assert "admission_rate" in riskcore.run_review(record, later).triggered
    unchanged = alerts_table(100_000, 3).to_pandas()
    unchanged[["scored_at", "sepsis_at"]] += timedelta(days=400)
    assert riskcore.run_review(record, unchanged).verdict == "keep"
    assert (
        riskcore.run_review(record, unchanged.drop(columns=["sepsis", "sepsis_at"])).verdict
        == "no outcomes yet"
    )
