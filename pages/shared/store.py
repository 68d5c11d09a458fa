"""Each browser's desk, in the server's memory only: bounded, and gone after a working day."""

import contextlib
import ctypes
import gc
import threading
import time
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from riskcore import CHEST_PAIN, Analysis, InputError, Meeting, Minutes, Plan, Record, Review
from riskcore.decision.meeting import DEFAULT_SHIFT
from riskcore.extract.cells import Extract
from riskcore.present.figure import View
from riskcore.spec.problems import Problem

KEPT_SECONDS = 10 * 3600
MOST_BYTES = 4 * 2**30
MOST_DESKS = 500
BYTES_PER_ROW = 60  # risks, splits and counts that an analysis works out as pages are opened


@dataclass
class Pending:
    """A file that waits for an answer. The analysis on screen stays until this one succeeds."""

    extract: Extract
    plan: Plan | None = None
    problems: list[Problem] = field(default_factory=list)
    choosing: bool = False
    editing: bool = False
    draft: dict[str, Any] = field(default_factory=dict)
    # Keeps its form from sharing any widget with an earlier one.
    number: int = field(default_factory=time.monotonic_ns)
    record: Record | None = None


@dataclass
class Desk:
    """Everything one browser has open. With no analysis of its own, it shows the demonstration."""

    analysis: Analysis | None = None
    plan: Plan = CHEST_PAIN
    next_plan: Plan | None = None
    pending: Pending | None = None
    meeting: Meeting = Meeting()
    minutes: Minutes = Minutes()
    earlier_minutes: Minutes | None = None
    record: Record | None = None
    record_waits: bool = False  # it was loaded, and no file has been opened since
    review: Review | None = None
    to_review: Pending | None = None
    before_review: "Desk | None" = None
    show_b: bool = False
    shift: float = DEFAULT_SHIFT
    scale: str = "rows"
    folds: tuple[Analysis, pd.DataFrame] | None = None
    used: float = field(default_factory=time.time)

    @property
    def view(self) -> View:
        return View(self.meeting.ratio, self.shift if self.show_b else 0.0)

    @property
    def extracts(self) -> set[Extract]:
        held = {
            holder.extract for holder in (self.analysis, self.pending, self.to_review) if holder is not None
        }
        return held | (self.before_review.extracts if self.before_review else set())

    @property
    def has_upload(self) -> bool:
        return any(not extract.synthetic for extract in self.extracts)


def footprint(extract: Extract) -> int:
    return 3 * extract.nbytes + BYTES_PER_ROW * sum(len(sheet.rows) for sheet in extract.sheets.values())


def _return_memory() -> None:
    gc.collect()
    with contextlib.suppress(AttributeError, OSError):  # only glibc has this, and only it needs asking
        ctypes.CDLL("libc.so.6").malloc_trim(0)


class Store:
    def __init__(self) -> None:
        self._desks: dict[str, Desk] = {}
        self._lock = threading.Lock()

    def desk(self, token: str) -> Desk:
        self.expire()
        with self._lock:
            desk = self._desks.setdefault(token, Desk())
            desk.used = time.time()
            idle = sorted(
                (d.used, key) for key, d in self._desks.items() if not d.has_upload and d is not desk
            )
            for _, key in idle[: max(len(self._desks) - MOST_DESKS, 0)]:
                del self._desks[key]
            return desk

    def make_room(self, extract: Extract) -> None:
        """A full server refuses the newcomer; it never ends someone else's meeting."""
        with self._lock:
            held = {extract}.union(*(desk.extracts for desk in self._desks.values()))
        if sum(map(footprint, held)) > MOST_BYTES or len(held) > MOST_DESKS:
            raise InputError(
                "The server holds as many extracts as it may. Forget one that is open, or try later."
            )

    def forget(self, token: str) -> None:
        with self._lock:
            desk = self._desks.pop(token, None)
        if desk is not None:
            # Widgets' callbacks may still point at the desk, so it is emptied as well as dropped.
            vars(desk).update(vars(Desk()))
            gc.collect()
            # The page that asked still holds its analysis until it has been drawn again.
            later = threading.Timer(1, _return_memory)
            later.daemon = True
            later.start()

    def expire(self) -> None:
        for token, desk in list(self._desks.items()):
            if time.time() - desk.used > KEPT_SECONDS:
                self.forget(token)


STORE = Store()
