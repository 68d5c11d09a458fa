import json

import pandas as pd

from riskcore.demo import demo_table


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
