"""Results are kept on what they came from, so every page gets one number, and they go when it goes."""

import threading
from collections.abc import Callable, Hashable
from copy import deepcopy
from dataclasses import dataclass, field
from functools import wraps
from typing import Any, Concatenate, ParamSpec, Protocol, TypeVar

RESULTS_KEPT = 100
_NOT_YET = object()


@dataclass
class _Entry:
    result: Any = _NOT_YET
    lock: threading.Lock = field(default_factory=threading.Lock)


class Memo:
    """The latest results. Threads may share it: one computes a result while the others wait for it."""

    def __init__(self) -> None:
        self._entries: dict[Hashable, _Entry] = {}
        self._lock = threading.Lock()

    def recall(self, key: Hashable, compute: Callable[[], Any]) -> Any:
        """A copy, which is the caller's to change."""
        with self._lock:
            entry = self._entries[key] = self._entries.pop(key, _Entry())
            if len(self._entries) > RESULTS_KEPT:
                del self._entries[next(iter(self._entries))]
        with entry.lock:
            if entry.result is _NOT_YET:
                entry.result = compute()
        return deepcopy(entry.result)


class HasMemo(Protocol):
    @property
    def memo(self) -> Memo: ...


Owner = TypeVar("Owner", bound=HasMemo)
Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


def remembered(
    compute: Callable[Concatenate[Owner, Arguments], Result],
) -> Callable[Concatenate[Owner, Arguments], Result]:
    """Keep a function's results in the memo of its first argument. The others must be hashable."""

    @wraps(compute)
    def recall(owner: Owner, /, *args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
        return owner.memo.recall((compute, args, *kwargs.items()), lambda: compute(owner, *args, **kwargs))

    return recall
