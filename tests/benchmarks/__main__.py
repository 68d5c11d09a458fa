"""python -m tests.benchmarks [PART ...] [--rows N ...]"""

import tempfile

import click

from tests.benchmarks import core, dashboard

PARTS = [
    core.files, core.features, core.alerts, core.memory, core.commands, dashboard.slider, dashboard.choices,
    dashboard.stays, dashboard.pages, dashboard.papers, dashboard.start, dashboard.room,
]  # fmt: skip


@click.command()
@click.argument("names", nargs=-1, type=click.Choice([part.__name__ for part in PARTS]))
@click.option("--rows", type=int, multiple=True, default=[9_000, 100_000, 1_000_000], show_default=True)
def main(names, rows):
    """Time riskcore beside the alternatives, and print Markdown tables. With no part named, run them all."""
    with tempfile.TemporaryDirectory() as folder:
        for part in PARTS:
            if not names or part.__name__ in names:
                part(folder, sorted(rows))


main()
