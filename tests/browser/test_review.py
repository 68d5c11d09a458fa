import json

import pandas as pd

from riskcore import analyse, make_record
from riskcore.demo import demo_table
from tests.synthetic import WARD_PLAN, ward


def test_a_history_is_saved_and_carried_on_with_only_the_new_rows(user, tmp_path):
    user.open("/review").click("Try it on a synthetic later year")
    assert user.page.locator(".rc-strip li.investigate").count() == 4
    last_chart = user.page.locator(".rc-chart").nth(3).bounding_box()
    assert last_chart["y"] + last_chart["height"] < 720
    assert user.download("In Word, for circulation", tmp_path).read_bytes().startswith(b"PK")
    saved = user.download("Save the history", tmp_path)
    assert len(json.loads(saved.read_text("utf-8"))["history"]) == 4

    quarter = demo_table(seed=3, later=True).to_pandas().query("arrival_month <= 3")
    quarter["arrival_date"] = pd.to_datetime(quarter["arrival_date"]) + pd.DateOffset(years=1)
    quarter.to_csv(tmp_path / "quarter.csv", index=False)
    user.click("Close the review").upload(saved).upload(tmp_path / "quarter.csv", 1)
    assert "2027" in user.page.locator(".rc-strip li").nth(4).inner_text()


def test_an_extract_without_outcomes_gets_no_verdict_and_stays_off_the_other_pages(user):
    user.open("/review").click("Try it before outcomes arrive")
    assert "no verdict on safety" in user.text and "agreed with the rule" in user.text
    assert "Frozen model" not in user.visit("Decision").text


def test_a_history_outlasts_an_extract_that_adds_nothing_and_the_closing_of_the_review(user, tmp_path):
    user.open("/review").click("Try it on a synthetic later year")
    demo_table(later=True).to_pandas().to_csv(tmp_path / "again.csv", index=False)
    user.upload(tmp_path / "again.csv")
    assert "reviewed before" in user.text and "Add the next extract" in user.text
    assert "Review not saved" in user.click("Close the review").click("Undo").text
    for button in ("Save the history", "Save meeting"):
        assert len(json.loads(user.download(button, tmp_path).read_text("utf-8"))["history"]) == 4


def test_a_record_that_the_meeting_has_left_behind_is_offered_with_a_warning(user, tmp_path):
    user.open().download("Save meeting", tmp_path)
    assert "has changed since" not in user.visit("Review").text
    user.visit("Decision").slider.press("ArrowRight")
    assert "The meeting has changed since" in user.settle().visit("Review").text


def test_an_extract_given_before_its_record_can_be_given_the_record_there(user, tmp_path):
    (tmp_path / "record.json").write_text(make_record(analyse(ward(3000), WARD_PLAN)).to_json(), "utf-8")
    ward(3000, 1).to_csv(tmp_path / "later.csv", index=False)
    user.open("/review").upload(tmp_path / "record.json", 1)
    assert "and not an extract" in user.text
    user.upload(tmp_path / "later.csv", 1)
    assert "The rule: Chest pain" in user.text and "perhaps “site”" not in user.text
    user.click("Load another record or history").upload(tmp_path / "record.json")
    assert "Keep the rule" in user.text
