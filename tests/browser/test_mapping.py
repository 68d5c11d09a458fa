import re

import pandas as pd
import pytest

from riskcore import Plan
from riskcore.demo import demo_table
from tests.browser.driver import PAGES, counts
from tests.extract.files import ward

GUSTO = ["age", "Killip", "sysbp", "pulse", "pmi", "miloc", "sex"]


def clear(user, label):
    box = user.page.locator("[data-testid=stMultiSelect]", has_text=label).get_by_role("button", name="Clear")
    if box.count():
        box.click()
    return user.settle()


def test_a_fitted_model_through_the_form(user, shared, cli):
    user.open("/data").upload(shared / "gusto.csv")
    clear(user, "Predictors to fit").choose("Predictors to fit", *GUSTO).click("Analyse")
    expected = cli(
        "evaluate", shared / "gusto.csv", "--outcome", "day30", "--predictors", ",".join(GUSTO), "--json"
    )
    assert user.visit("Decision").figures() == counts(expected)


def test_the_suggestions_alone_are_enough_for_framingham(user, shared):
    assert "4,240 were analysed" in user.open("/data").upload(shared / "framingham.csv").click("Analyse").text
    assert user.visit("Decision").figures()["caught"] > 200


def test_an_existing_risk_through_the_form_and_its_recalibration(user, shared):
    user.open("/data").upload(shared / "df_binary.csv").click("Analyse").visit("Decision").type(
        "Typed ratio", 9
    )
    rows = pd.read_csv(shared / "df_binary.csv").query("cancerpredmarker >= 0.1")
    assert user.figures() == {
        "admitted": len(rows),
        "caught": rows.cancer.sum(),
        "missed": 105 - rows.cancer.sum(),
    }
    assert "really applies a ratio of" in user.text
    assert "recalibrated · 750 attendances" in user.visit("Calibration").click("Update the level").text


def test_a_marker_with_a_named_event(user, shared):
    user.open("/data").upload(shared / "aSAH.csv").choose("Value that means the event", "Poor (41 rows)")
    clear(user, "Predictors to fit").choose("Existing scores", "s100b").choose(
        "Scale of s100b", "Points or a marker"
    )
    assert re.search(
        r"score \S+ or more", user.click("Analyse").visit("Decision").type("Typed ratio", 2).text
    )
    assert "0.731 (0.630 to 0.833)" in user.visit("Model").text


def test_a_question_is_asked_once_and_the_plan_remembers(user, new_user, tmp_path):
    rows = demo_table().to_pandas()
    rows.assign(sex=rows.sex.map({"Male": 1, "Female": 2})).to_csv(tmp_path / "coded.csv", index=False)
    expected = user.open().figures()
    user.visit("Data").upload(tmp_path / "coded.csv")
    assert "sex" in user.download("Download the problem list", tmp_path).read_text("utf-8")
    plan = user.click("1 is Male and 2 is Female").click("Continue").download("Download the plan", tmp_path)
    assert "“1”, read as Male" in user.text
    assert "8,938 were analysed" in user.click("Change the plan").click("Analyse").text
    assert "What do its codes mean" in user.click("Ask the questions again").text
    assert user.click("Cancel").visit("Decision").figures() == expected
    other = new_user().open("/data").click("Load a plan").upload(plan, 1)
    other.page.keyboard.press("Escape")
    assert "8,938 were analysed" in other.upload(tmp_path / "coded.csv").text


@pytest.mark.parametrize("name", ["<b>x</b> ![a](b) =1+1"])
def test_wording_follows_the_plan_and_users_text_stays_text(user, tmp_path, name):
    rows = demo_table().to_pandas()
    columns = {name: rows.sex.map({"Male": "<i>m</i>", "Female": "**f**"}), "years": rows.age}
    pd.DataFrame(columns | {"event": rows.major_event_30d}).to_csv(tmp_path / "other.csv", index=False)
    user.open("/data").upload(tmp_path / "other.csv")
    user.type("The event, as in", "readmission").choose("The action", "refer").click("Analyse")
    assert "Missing one readmission" in user.visit("Decision").text
    for page in PAGES:
        user.visit(page)
        assert not re.search(r"cardiac|\badmi[st]|sent home", user.text, re.IGNORECASE), page
        assert not user.page.locator(
            "img[src=b], b:text-is('x'), i:text-is('m'), strong:text-is('f')"
        ).count()
    assert f"{name}: <i>m</i>" in user.visit("Subgroups").page.locator(".rc-chart").first.text_content()


def test_an_unused_score_is_added_without_a_second_upload_and_the_draft_lasts(user, tmp_path):
    rows = demo_table().to_pandas()
    rows.assign(vendor=rows.age / 1000).to_csv(tmp_path / "scored.csv", index=False)
    user.open("/data").upload(tmp_path / "scored.csv")
    assert "kept for “Change the plan”: vendor." in user.text
    user.click("Change the plan").choose("Existing scores", "vendor")
    user.visit("Cohort").visit("Data").click("Analyse")
    assert "Held out to judge" in user.text
    assert "Held out to judge" not in user.click("Judge on every row").text
    assert re.search(r"Vendor.*Against each rival", user.visit("Decision").text, re.DOTALL)


def test_a_column_changes_its_role_and_its_reading_and_old_errors_go(user, tmp_path):
    rows = ward(400).drop(columns="risk").assign(unit=[1, 2, 3, 4] * 100)
    rows.assign(points=rows.age // 10 + 2 * rows.died).to_csv(tmp_path / "ward.csv", index=False)
    (tmp_path / "letter.txt").write_text("Dear colleague")
    assert "was not used" in user.open("/data").upload(tmp_path / "letter.txt").text
    assert "was not used" not in user.upload(tmp_path / "ward.csv").text
    assert "4 whole numbers. If they are codes" in user.text
    user.choose("Existing scores", "points").choose("Scale of points", "Points or a marker")
    user.page.get_by_role("combobox", name="unit").first.press_sequentially("Categ")
    user.page.keyboard.press("Enter")
    plan = Plan.checked(user.settle().click("Analyse").download("Download the plan", tmp_path).read_bytes())
    assert (plan.predictors, plan.scores) == (("age", "lactate", "unit"), ("points",))
    assert plan.column("unit").kind == "category"
