import http.client

import psutil
import pytest

from riskcore import summary
from tests.browser.driver import PAGES, counts, free_port, serving


def test_listens_on_loopback_only(server):
    listening = [c.laddr.ip for c in psutil.Process(server.pid).net_connections() if c.status == "LISTEN"]
    assert listening == ["127.0.0.1"]


@pytest.mark.parametrize("header", [{"Host": "other.invalid"}, {"Origin": "http://other.invalid"}])
def test_refuses_foreign_hosts_and_origins(server, header):
    connection = http.client.HTTPConnection(server.url.removeprefix("http://"))
    connection.request("GET", "/", headers=header)
    assert connection.getresponse().status == 400
    connection.close()


def test_an_upload_stays_in_its_own_browser(user, new_user, workbook, demo, server):
    user.open("/data").upload(workbook).visit("Decision")
    other = new_user().open(user.page.url.removeprefix(user.url))
    assert "This link carries no data" in other.text and not other.slider.count()
    assert (
        other.click("Show the synthetic demonstration").figures() == counts(summary(demo)) != user.figures()
    )
    assert "ward.xlsx" not in other.text
    for name in PAGES:
        assert "SYN1" not in user.visit(name).page.content() + server.log.read_text("utf-8")


def test_a_bad_file_names_its_cause_and_the_analysis_stays(user, workbook, tmp_path):
    (tmp_path / "cut.xlsx").write_bytes(workbook.read_bytes()[:5000])
    before = user.open("/data").upload(workbook).visit("Decision").figures()
    assert "damaged, truncated" in user.visit("Data").upload(tmp_path / "cut.xlsx").text
    assert user.visit("Decision").figures() == before


def test_forgetting_is_immediate_and_a_restart_is_announced(new_user, workbook, tmp_path):
    port = free_port()
    with serving(tmp_path, port=port) as first:
        user = new_user(first.url).open("/subgroups")  # a direct link, on a fresh server
        assert "Synthetic demonstration data" in user.text
        user.visit("Data").upload(workbook).click("Forget this extract").click("Yes, forget it")
        assert "ward.xlsx" not in user.open("/data").text
        user.upload(workbook).page.goto("about:blank")
    with serving(tmp_path, port=port):
        assert "no longer on the server" in user.open().text
        assert "Synthetic demonstration data" in user.click("Show the synthetic demonstration").text
        user.page.goto("about:blank")


def test_leaving_in_the_middle_of_an_upload_leaves_one_whole_analysis(user, cli, tmp_path, demo):
    cli("demo", tmp_path / "large.csv", "--rows", 400_000)
    user.open("/data").page.set_input_files("input[type=file]", tmp_path / "large.csv")
    user.page.wait_for_function("/Reading the file|Checking every row/.test(document.body.innerText)")
    user.visit("Decision")
    uploaded = "large.csv" in user.text
    assert user.figures() == counts(
        cli("evaluate", tmp_path / "large.csv", "--json") if uploaded else summary(demo)
    )
    assert "large.csv" in user.visit("Data").upload(tmp_path / "large.csv").visit("Decision").text
