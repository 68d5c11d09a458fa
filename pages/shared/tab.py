"""One browser tab. Tabs share a desk, but each acts on, and downloads, what it shows."""

import secrets
from collections.abc import Callable

from pages.shared.desk import Desk
from pages.shared.store import Store


class Tab:
    """desk: as this tab last showed it. offers: by file name, what makes each download on its page.

    heard: the number of the last message of typed minutes that has arrived.
    """

    def __init__(self, store: Store, token: str) -> None:
        self.store, self.token, self.id = store, token, secrets.token_hex(8)
        self.desk = store.slot(token).desk
        self.offers: dict[str, Callable[[Desk], bytes]] = {}
        self.heard = 0
        self.refresh()

    def refresh(self) -> bool:
        """Catch up with the desk. False if another tab has meanwhile opened or closed a file."""
        slot = self.store.slot(self.token)
        slot.tabs[self.id] = self
        before, self.desk = self.desk, slot.desk
        return before.subjects == self.desk.subjects

    def act(self, action: Callable[[Desk], Desk]) -> bool:
        """False, and nothing is done, if the file that this tab shows is no longer the open one.

        The desk changes only once the action has succeeded, so leaving midway loses nothing.
        """
        slot = self.store.slot(self.token)
        with slot.lock:
            if slot.desk.subjects != self.desk.subjects:
                return False
            slot.desk = self.desk = action(slot.desk)
        return True

    def note(self, action: Callable[[Desk], Desk]) -> None:
        """An action that names its own extract, and so is right on any desk. The tab stays where it is."""
        slot = self.store.slot(self.token)
        with slot.lock:
            slot.desk, self.desk = action(slot.desk), action(self.desk)

    def lacks_minutes(self, desk: Desk) -> bool:
        """Whether another tab has written some that typing here would overwrite."""
        return desk.papers_of(self.desk.own.subject).minutes != self.desk.own.papers.minutes

    def is_behind(self, desk: Desk) -> bool:
        def shown(each: Desk) -> tuple[object, ...]:
            return each.own.analysis, each.shown.analysis, each.meeting

        return shown(desk) != shown(self.desk)
