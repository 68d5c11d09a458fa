"""Long work that carries on whatever the page does meanwhile. A rerun would interrupt the page's own."""

import threading
from collections.abc import Callable
from concurrent.futures import Future, wait
from typing import Generic, TypeVar

from riskcore.study.analysis import Progress

Result = TypeVar("Result")


class Job(Generic[Result]):
    def __init__(self, work: Callable[[Progress], Result]) -> None:
        self._future: Future[Result] = Future()
        self._reached = (0.0, "Starting")
        threading.Thread(target=self._run, args=(work,), daemon=True).start()

    def _run(self, work: Callable[[Progress], Result]) -> None:
        try:
            self._future.set_result(work(self._note))
        except Exception as error:
            self._future.set_exception(error)

    def _note(self, done: float, doing: str) -> None:
        self._reached = (done, doing)

    def result(self, progress: Progress) -> Result:
        """Wait for it, and pass on how far it has got. Raises what the work raised."""
        while not wait([self._future], timeout=0.1).done:
            progress(*self._reached)
        return self._future.result()
