"""Each browser's desk, in the server's memory only: bounded, and gone after a working day."""

import contextlib
import ctypes
import gc
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any
from weakref import WeakValueDictionary

from pages.shared.desk import Desk
from riskcore import InputError
from riskcore.extract.cells import Extract

KEPT_SECONDS = 10 * 3600
MOST_BYTES = 4 * 2**30
MOST_DESKS = 500
BYTES_PER_ROW = 60  # risks, splits and counts that an analysis works out as pages are opened


@dataclass
class Slot:
    """Where one browser's desk is kept. Its tabs act in turn, under the lock."""

    desk: Desk = field(default_factory=Desk)
    used: float = field(default_factory=time.time)
    lock: threading.Lock = field(default_factory=threading.Lock)
    tabs: WeakValueDictionary[str, Any] = field(default_factory=WeakValueDictionary)


def footprint(extract: Extract) -> int:
    return 3 * extract.nbytes + BYTES_PER_ROW * sum(len(sheet.rows) for sheet in extract.sheets.values())


def _return_memory() -> None:
    gc.collect()
    with contextlib.suppress(AttributeError, OSError):  # only glibc has this, and only it needs asking
        ctypes.CDLL("libc.so.6").malloc_trim(0)


class Store:
    def __init__(self) -> None:
        self._slots: dict[str, Slot] = {}
        self._lock = threading.Lock()

    def slot(self, token: str) -> Slot:
        self.expire()
        with self._lock:
            slot = self._slots.setdefault(token, Slot())
            slot.used = time.time()
            idle = sorted(
                (other.used, key)
                for key, other in self._slots.items()
                if not other.desk.has_upload and other is not slot
            )
            for _, key in idle[: max(len(self._slots) - MOST_DESKS, 0)]:
                del self._slots[key]
            return slot

    def find(self, token: str) -> Slot | None:
        """Without counting as a use."""
        return self._slots.get(token)

    def update(self, token: str, action: Callable[[Desk], Desk]) -> None:
        slot = self.slot(token)
        with slot.lock:
            slot.desk = action(slot.desk)

    def make_room(self, extract: Extract) -> None:
        """A full server refuses the newcomer; it never ends someone else's meeting."""
        with self._lock:
            held = {extract}.union(*(slot.desk.extracts for slot in self._slots.values()))
        if sum(map(footprint, held)) > MOST_BYTES or len(held) > MOST_DESKS:
            raise InputError(
                "The server holds as many extracts as it may. Forget one that is open, or try later."
            )

    def forget(self, token: str) -> None:
        with self._lock:
            slot = self._slots.pop(token, None)
        if slot is not None:
            for holder in (slot, *slot.tabs.values()):
                holder.desk = Desk()
            gc.collect()
            # The page that asked still holds its analysis until it has been drawn again.
            later = threading.Timer(1, _return_memory)
            later.daemon = True
            later.start()

    def expire(self) -> None:
        for token, slot in list(self._slots.items()):
            if time.time() - slot.used > KEPT_SECONDS:
                self.forget(token)


STORE = Store()
