import json
import re

from riskcore import Plan
from tests.browser.driver import counts

NOTE = "=1+1 <b>x</b> ![a](b)"


def test_a_whole_meeting(user, new_user, workbook, cli, tmp_path):
    user.open("/data").upload(workbook).visit("Decision").click("Our volume, beds and safety limit")
    user.type("Length of stay", 2).type("Bed limit", 8).type("Safety limit", 1.5)
    assert re.search(
        r"Beds needed: [\d.]+, over the limit of 8\. The highest ratio that fits is \d+.*, which misses",
        user.text,
    )
    assert "No ratio satisfies both" in user.text
    user.click("Options side by side")
    for name, ratio in [("Beds", 20), (NOTE, 100), ("Middle", 55)]:
        user.type("Typed ratio", ratio).type("Name this option", name)
    user.click("Markers, and rules to always admit").choose("Always admit with", "ECG ischaemia").click(
        "Add rule"
    )
    on_screen = user.figures()
    user.visit("Record").click("Pilot").type("Reasons", NOTE, "Control+Enter")

    user.open("/").click("Options side by side")
    assert (user.ratio, user.figures()) == (55, on_screen)
    assert all(
        text in user.text for text in ("Unpin Beds", f"Unpin {NOTE}", "Unpin Middle", "Safety limit of 1.5%")
    )
    user.visit("Record")
    files = {
        "Brief": user.download("Brief (web page), for the committee", tmp_path),
        "Technical report": user.download("Technical report, for the committee", tmp_path),
        "Record": user.download("Save meeting", tmp_path),
    }

    record = json.loads(files["Record"].read_text("utf-8"))
    assert (record["minutes"]["decision"], record["minutes"]["reasons"]) == ("pilot", NOTE)
    assert on_screen.items() <= record["promised"]["counts"].items()
    (tmp_path / "plan.json").write_text(Plan.checked(record["plan"]).to_json())
    assert (
        counts(cli("evaluate", workbook, "--plan", tmp_path / "plan.json", "--ratio", 55, "--json"))
        == on_screen
    )
    for name in ("Brief", "Technical report"):
        reader = new_user(offline=True)
        reader.page.goto(files[name].as_uri())
        assert reader.figures() == on_screen
        assert NOTE in reader.text
        assert reader.page.locator("figure img").count()
        if name == "Brief":
            assert len(re.findall(rb"/Type\s*/Page\b", reader.page.pdf(prefer_css_page_size=True))) == 2

    member = new_user(offline=True)
    member.page.goto(user.download("Slider to try beforehand", tmp_path).as_uri())
    assert member.figures() == on_screen
    member.slider.press("PageUp")
    member.page.get_by_label("Show model B").check()
    member.page.locator(".plot svg").first.wait_for()
    expected = cli("evaluate", workbook, "--plan", tmp_path / "plan.json", "--ratio", member.ratio, "--json")
    assert [member.figures(model) for model in "ab"] == [counts(expected, model) for model in "ab"]

    other = new_user().open("/record").upload(files["Record"])
    assert "upload its own file on the Data page: “ward.xlsx”" in other.text
    assert other.page.get_by_label("Reasons").input_value() == ""
    assert other.visit("Data").upload(workbook).visit("Decision").figures() == on_screen
    assert "Every figure matches the record" in other.visit("Record").text
    assert other.page.get_by_label("Reasons").input_value() == NOTE
    other.visit("Decision").type("Typed ratio", 60)
    assert "no longer matches: the cost ratio changed" in other.visit("Record").text


def test_a_newcomers_review_and_its_remedy(user, tmp_path):
    assert "Investigate." in user.open().visit("Review").click("Try it on a synthetic later year").text
    assert "Circulation copy" in user.download("Report for circulation", tmp_path).read_text("utf-8")
    assert "Frozen model" in user.visit("Decision").text
    assert "too high overall" in user.visit("Calibration").text
    assert "It replaces" in user.visit("Review").click("Adopt: update the level").text


def test_a_second_extract_can_be_checked_against_the_open_model(user, workbook, cli, tmp_path):
    cli("demo", tmp_path / "later.csv", "--later")
    cli("report", workbook, "--out", tmp_path, "--restricted")
    user.open("/data").upload(workbook).upload(tmp_path / "later.csv").click("Check the current model on it")
    expected = cli("review", tmp_path / "record.json", tmp_path / "later.csv", "--json")
    assert user.visit("Decision").figures() == counts(expected)
    assert "ward.xlsx" in user.visit("Review").click("Close the review").text


def test_one_analysis_never_inherits_anothers_record_or_signatures(user, workbook, cli, tmp_path):
    cli("demo", tmp_path / "later.csv", "--later")
    user.open("/record?ratio=10").click("Adopt")
    user.page.get_by_label("Names").fill("The committee")  # not yet sent when the download is asked for
    assert "The committee" in user.download("Save meeting", tmp_path).read_text("utf-8")
    user.visit("Data").upload(workbook).visit("Decision").type("Typed ratio", 100).visit("Record")
    assert user.page.get_by_label("Names").input_value() == ""
    user.visit("Data").upload(tmp_path / "later.csv").click("Check the current model on it")
    assert "Chest pain at ratio 100 (no decision recorded" in user.text
    assert "A review is open" in user.visit("Record").text
    user.visit("Decision").type("Typed ratio", 7).visit("Review").click("Close the review")
    assert user.visit("Decision").ratio == 100
    user.visit("Record").upload(tmp_path / "restricted-record.json")
    assert user.page.get_by_label("Names").input_value() == "The committee"
