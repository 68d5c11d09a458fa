"""The guard, and the settings and nginx block of docs/hosting.md, through running servers on loopback."""

import http.client
import os
import re
import shutil
import socket
import subprocess
import sys
import time
from contextlib import closing, contextmanager
from pathlib import Path
from urllib.parse import urlsplit

import pytest

from tests.browser.driver import free_port, serving

MANUAL = (Path(__file__).parents[2] / "docs" / "hosting.md").read_text("utf-8")
PUBLIC_NAME = "risk.localhost"  # Chromium takes it for loopback without asking anyone
HANDSHAKE = {
    "Connection": "Upgrade",
    "Upgrade": "websocket",
    "Sec-WebSocket-Version": "13",
    "Sec-WebSocket-Key": "AAAAAAAAAAAAAAAAAAAAAA==",
}
AROUND_THE_BLOCK = """
daemon off; master_process off; pid nginx.pid; events {}
http {
    access_log off; client_body_temp_path body; proxy_temp_path proxy;
    fastcgi_temp_path fastcgi; uwsgi_temp_path uwsgi; scgi_temp_path scgi;
    %s
}"""


@pytest.fixture(scope="module")
def hosted(tmp_path_factory):
    settings = dict(re.findall(r"^export (\w+)=(.*)$", MANUAL, re.MULTILINE))
    settings["STREAMLIT_SERVER_ALLOWED_HOSTS"] += f",{PUBLIC_NAME.upper()}, *.Wards.Example"
    command = [sys.executable, Path(__file__).with_name("offline_server.py")]
    with serving(tmp_path_factory.mktemp("hosted"), command, **settings) as server:
        yield server
    assert not re.search("ADDRESS LOOKUP|Traceback", server.log.read_text("utf-8"))


def ask(server, path="/", **headers):
    address = urlsplit(server.url)
    with closing(http.client.HTTPConnection(address.netloc, timeout=30)) as connection:
        connection.request("GET", address.path + path, headers=headers)
        response = connection.getresponse()
        response.text = response.read().decode()
        return response


def open_socket(server, host, origin):
    return ask(server, "/_stcore/stream", Host=host, Origin=origin, **HANDSHAKE).status


@contextmanager
def nginx(folder, server, host_header="$http_host"):
    """The manual's block on a port of loopback. Yields the process, with the dashboard's public `url`."""
    program = shutil.which("nginx") or shutil.which("nginx", path="/usr/sbin")
    if not (program and shutil.which("openssl")):
        (pytest.fail if os.environ.get("REQUIRE_BROWSER") else pytest.skip)("needs nginx and openssl")
    certify = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=test -keyout key.pem -out certificate.pem"
    subprocess.run(certify.split(), cwd=folder, check=True, capture_output=True)
    port, block = free_port(), re.search(r"```nginx\n(.*?)```", MANUAL, re.DOTALL)[1]
    for written, here in {
        "listen 443": f"listen 127.0.0.1:{port}",
        "risk.hospital.example": PUBLIC_NAME,
        "/etc/ssl/riskcore": str(folder),
        "127.0.0.1:8501": urlsplit(server.url).netloc,
        "$http_host": host_header,
    }.items():
        assert written in block
        block = block.replace(written, here)
    (folder / "nginx.conf").write_text(AROUND_THE_BLOCK % block)
    proxy = subprocess.Popen([program, "-p", folder, "-c", "nginx.conf", "-e", "stderr"])
    proxy.url = f"https://{PUBLIC_NAME}:{port}/riskcore"
    try:
        while proxy.poll() is None:
            with socket.socket() as probe:
                if probe.connect_ex(("127.0.0.1", port)) == 0:
                    break
            time.sleep(0.02)
        assert proxy.poll() is None
        yield proxy
    finally:
        proxy.kill()
        proxy.wait()


@pytest.mark.parametrize(
    "host", ["risk.hospital.example", f"{PUBLIC_NAME}:8443", "a.wards.example", "localhost:1", "[::1]:1"]
)
def test_every_listed_name_and_loopback_get_the_page_and_its_socket(hosted, host):
    assert ask(hosted, Host=host).status == 200
    assert open_socket(hosted, host, f"https://{host}") == 101


@pytest.mark.parametrize("host", ["other.invalid", "risk.hospital.example.invalid", "localhost:port", "["])
def test_another_name_is_refused_with_the_remedy(hosted, host):
    refusal = ask(hosted, Host=host)
    assert (refusal.status, "STREAMLIT_SERVER_ALLOWED_HOSTS" in refusal.text) == (400, True)
    assert open_socket(hosted, host, f"https://{host}") == 403


@pytest.mark.parametrize(
    "origin",
    [f"https://{PUBLIC_NAME}:8443", f"https://{PUBLIC_NAME.upper()}", "http://localhost", "null", "http://["],
)
def test_an_origin_that_is_not_the_host_never_reaches_streamlit(hosted, origin):
    assert open_socket(hosted, PUBLIC_NAME, origin) == 403
    assert "Host $http_host" in ask(hosted, Host=PUBLIC_NAME, Origin=origin).text
    assert not re.search("ADDRESS LOOKUP|Rejecting", hosted.log.read_text("utf-8"))


def test_the_manuals_block_carries_an_upload_and_a_download(hosted, new_user, cli, tmp_path):
    cli("demo", tmp_path / "large.csv", "--rows", 30_000)
    assert (tmp_path / "large.csv").stat().st_size > 2**20  # what nginx allows by default
    with nginx(tmp_path, hosted) as proxy:
        user = new_user(proxy.url, ignore_https_errors=True).open("/data")
        (tmp_path / "body").rmdir()  # where nginx would put an upload that it buffered
        assert "Of 30,000 rows read" in user.upload(tmp_path / "large.csv").text
        assert "large.csv" in user.open("").text
        paper = user.visit("Record").download("Technical report", tmp_path)
        assert b"location.host" not in paper.read_bytes()
        ours = [cookie for cookie in user.page.context.cookies() if cookie["name"].startswith("riskcore-")]
        assert {cookie["name"].split("-")[1]: cookie["path"] for cookie in ours} == {
            "desk": "/riskcore",
            "open": "/riskcore",
        }
        assert [cookie["secure"] for cookie in ours if cookie["httpOnly"]] == [True]
        user.page.goto("about:blank")


def test_a_proxy_that_drops_the_port_gets_the_remedy_on_the_page(hosted, new_user, tmp_path):
    with nginx(tmp_path, hosted, host_header="$host") as proxy:
        user = new_user(proxy.url, ignore_https_errors=True)
        user.page.goto(f"{proxy.url}/", wait_until="commit")
        user.page.get_by_text("proxy_set_header Host $http_host;").wait_for()
        assert f"Browser: {urlsplit(proxy.url).netloc}\nServer: {PUBLIC_NAME}" in user.text
    assert "ADDRESS LOOKUP" not in hosted.log.read_text("utf-8")
