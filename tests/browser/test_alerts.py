from riskcore import analyse, summary
from riskcore.demo_alerts import SEPSIS, alerts_extract, alerts_table
from tests.browser.driver import counts


def test_the_example_moves_with_the_slider_and_fits_the_screen(user):
    user.open("/data").click("Try sepsis alerts").visit("Decision")
    bar, seen = user.page.locator("[data-bar=band3]"), set()
    for _ in user.drag(0.2, 0.9, 5):
        seen.add((user.page.inner_text("[data-model=a][data-figure=alerts]"), bar.bounding_box()["width"]))
    assert len({alerts for alerts, _ in seen}) == len({width for _, width in seen}) == 5

    user.settle().click("Adjust").type("Or a cut-off", 25).page.keyboard.press("Escape")
    expected = summary(analyse(alerts_extract(), SEPSIS), user.ratio)
    hours = expected["model_a"]["decision"]["median_warning_hours"]["estimate"]
    assert user.page.inner_text("[data-model=a][data-figure=threshold]") == "25 or more"
    assert user.page.inner_text("[data-model=a][data-figure=warning]") == f"{hours:.1f}"
    assert user.figures() == counts(expected) and "Set aside: stays whose event came before" in user.text
    assert user.page.locator(".rc-panel").evaluate("e => e.getBoundingClientRect().bottom") <= 720


def test_two_files_are_asked_about_joined_saved_and_restored(new_user, tmp_path):
    table, scores, events = (
        alerts_table(40_000, 5).to_pandas(),
        tmp_path / "scores.csv",
        tmp_path / "events.csv",
    )
    table[["stay", "scored_at", "score"]].to_csv(scores, index=False)
    table[["stay", "sepsis_at"]].dropna().drop_duplicates().to_csv(events, index=False)
    user = new_user().open("/data").upload(scores)
    assert "Are these repeated scores in one stay?" in user.text and "Analyse" not in user.text
    user.click("Yes: judge each stay once").upload(events, 1).click("Analyse")
    assert f"The 40,000 scores read are of {table['stay'].nunique():,} stays" in user.text
    figures, record = user.visit("Decision").figures(), user.download("Save meeting", tmp_path)
    assert figures == counts(summary(analyse(table, SEPSIS.but(id=None))))

    other = new_user().open("/record").upload(record).visit("Data").upload(scores).upload(events, 1)
    assert other.visit("Decision").figures() == figures
    assert "Every figure matches" in other.visit("Record").text

    later = alerts_table(40_000, 5, later=True).to_pandas()
    later[["stay", "scored_at", "score"]].to_csv(scores, index=False)
    listed = later[["stay", "sepsis_at"]].dropna().drop_duplicates()
    listed.assign(stay=["lost", *listed["stay"][1:]]).to_csv(events, index=False)
    assert "No outcomes yet" in other.visit("Review").upload(scores, 1).text
    text = other.upload(events).text
    assert "Investigate" in text and "never scored (1)" in text and "Median hours of warning" in text
