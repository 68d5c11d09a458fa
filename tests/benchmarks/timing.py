"""Time two things side by side, and print the ratio against its target."""

import statistics
import time


def seconds(work, budget=1.5):
    """The median of up to seven runs. The first is a warm-up, unless it alone takes the whole budget."""
    runs = []
    while len(runs) < 7 and sum(runs) < budget:
        start = time.perf_counter()
        work()
        runs.append(time.perf_counter() - start)
    return statistics.median(runs[1:] or runs)


def _amount(value, unit):
    return (
        f"{1000 * value:.3g} ms"
        if unit == "s" and value < 1
        else f"{value:,.{0 if value >= 100 else 2}f} {unit}"
    )


def section(title):
    print(
        f"\n### {title}\n\n| Measure | riskcore | Against | Ratio | Target |\n|---|---|---|---|---|",
        flush=True,
    )


def row(measure, ours, against="", ratio="", target="", met=None):
    verdict = "" if met is None else ": met" if met else ": **missed**"
    print(f"| {measure} | {ours} | {against} | {ratio} | {target}{verdict} |", flush=True)


def faster(measure, ours, theirs, target, unit="s"):
    ratio = theirs / ours
    word = "faster" if unit == "s" else "less"
    row(
        measure,
        _amount(ours, unit),
        _amount(theirs, unit),
        f"{ratio:.1f}× {word}",
        f"≥ {target}×",
        ratio >= target,
    )


def at_most(measure, ours, theirs, target, unit="s"):
    row(
        measure,
        _amount(ours, unit),
        _amount(theirs, unit),
        f"{ours / theirs:.2f}×",
        f"≤ {target}×",
        ours <= target * theirs,
    )


def alone(measure, ours):
    row(measure, _amount(ours, "s"))
