"""The installed command, away from the source: each takes a new environment, so they are slow."""

import os
import subprocess
import sys
import venv
from pathlib import Path

import psutil
import pytest

from tests.browser.driver import PAGES, serving

ROOT = Path(__file__).parents[2]


def built_wheel(folder):
    subprocess.run([sys.executable, "-m", "pip", "wheel", "-q", "--no-deps", "-w", folder, ROOT], check=True)
    return next(folder.glob("*.whl"))


def git_url(_folder):
    return f"git+{ROOT.as_uri()}"


@pytest.mark.slow
@pytest.mark.parametrize("source", [built_wheel, git_url])
def test_the_command_opens_the_same_dashboard_from_any_folder(source, new_user, tmp_path):
    venv.create(tmp_path / "env", with_pip=True)
    scripts = tmp_path / "env" / ("Scripts" if os.name == "nt" else "bin")
    subprocess.run([scripts / "pip", "install", "-q", "--no-compile", source(tmp_path)], check=True)
    with serving(tmp_path, [scripts / "riskcore", "--port"]) as installed:
        user = new_user(installed.url).open("/calibration")
        for name in PAGES:
            assert "Synthetic demonstration data" in user.visit(name).text
        assert user.visit("Decision").figures() == new_user().open().figures()
        connections = psutil.Process(installed.pid).net_connections()
        assert {connection.laddr.ip for connection in connections} == {"127.0.0.1"}
        user.page.goto("about:blank")
