import json
import os
from pathlib import Path

import pytest
from click.testing import CliRunner
from hypothesis import HealthCheck, settings

from riskcore import analyse
from riskcore.cli import main
from riskcore.demo import demo_extract

# The workers inherit this. They already fill the cores, so more threads only slow them.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

settings.register_profile(
    "quick",
    derandomize=True,
    deadline=None,
    max_examples=40,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def shared():
    folder = Path(__file__).parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("the public data sets are not in ../shared/data")
    return folder


@pytest.fixture(scope="session")
def demo():
    return analyse(demo_extract())


@pytest.fixture(scope="session")
def cli():
    """Run a command; with --json, give what it prints as data."""

    def run(*arguments, status=0):
        result = CliRunner().invoke(main, [str(argument) for argument in arguments], catch_exceptions=False)
        assert result.exit_code == status, result.output
        return json.loads(result.stdout) if "--json" in arguments and not status else result

    return run


@pytest.fixture(scope="session")
def workbook(cli, tmp_path_factory):
    """Not the demonstration's own rows, so that a test can tell the two apart."""
    path = tmp_path_factory.mktemp("extracts") / "ward.xlsx"
    cli("demo", path, "--seed", 11, "--rows", 6000)
    return path
