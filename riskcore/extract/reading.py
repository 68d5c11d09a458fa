"""What a converter needs while it reads one column: the texts, and a way to ask, refuse and note."""

import re
from dataclasses import dataclass, field

import numpy as np

from riskcore.extract.cells import Array, Cells, Note, Sheet, matches
from riskcore.spec.plan import Column
from riskcore.spec.problems import Problem

QUOTED = 12
# One patient's rows can repeat a name or a remark a few times, but not this often.
STOCK_PHRASE = 10


@dataclass
class Remarks:
    """Everything said about a file, so that all of it can be reported together."""

    answers: dict[str, str]
    problems: list[Problem] = field(default_factory=list)
    notes: list[Note] = field(default_factory=list)

    def ask(self, question: Problem) -> str | None:
        """The Plan's answer if it has a valid one; otherwise the question joins the problems."""
        answer = self.answers.get(question.key, "")
        if all(part in question.options for part in (answer.split("|") if question.several else [answer])):
            return answer
        self.problems.append(question)
        return None


@dataclass
class Reading:
    """Masks passed to these methods are over the column's distinct texts."""

    name: str
    spec: Column
    cells: Cells
    sheet: Sheet
    remarks: Remarks

    def count(self, mask: Array) -> int:
        return int(self.cells.counts[mask].sum()) if mask.any() else 0

    def matching(self, pattern: str) -> Array:
        return matches(self.cells.texts, pattern)

    def rows(self, mask: Array | None) -> tuple[int, ...]:
        return () if mask is None else tuple(self.sheet.rows[mask[self.cells.codes]].tolist())

    def quote(self, mask: Array, counted: bool = True) -> str:
        """The commonest spellings. Rare long ones could be names, and are not shown.

        A note's words reach circulation copies unrounded, so they must not be `counted`.
        """
        if mask.sum() > 50:
            return ""
        positions = np.flatnonzero(mask)
        spelled = zip(self.cells.counts[positions], self.cells.texts.take(positions).to_pylist(), strict=True)
        shown = [
            f"“{text}” {count:,}" if counted else f"“{text}”"
            for count, text in sorted(spelled, reverse=True)
            if quotable(text, count) and (count >= STOCK_PHRASE or " " not in text)
        ]
        return f" ({', '.join(shown[:QUOTED])})" if shown else ""

    def ask(
        self, topic: str, text: str, options: dict[str, str], mask: Array | None = None, several: bool = False
    ) -> str | None:
        key = f"{self.name}:{topic}"
        return self.remarks.ask(Problem(text, self.name, self.rows(mask), key, options, several))

    def refuse(self, text: str, mask: Array | None = None) -> None:
        self.remarks.problems.append(Problem(text, self.name, self.rows(mask)))

    def note(self, text: str, mask: Array) -> None:
        if count := self.count(mask):
            self.remarks.notes.append(Note(self.name, text, count))

    def note_missing(self, mask: Array) -> None:
        spelled: dict[str, int] = {}
        for position in np.flatnonzero(mask):
            text = self.cells.texts[position].as_py()
            spelling = "Blank" if not text else f"“{text}”" if len(text) <= 20 else "Other text"
            spelled[spelling] = spelled.get(spelling, 0) + int(self.cells.counts[position])
        self.remarks.notes += [
            Note(self.name, f"{s}, read as missing", n) for s, n in sorted(spelled.items())
        ]

    def unreadable(self, mask: Array, wanted: str) -> None:
        """Cells that are not what the column should hold become missing only with the user's consent."""
        if not mask.any():
            return
        found = f"{self.count(mask):,} of {len(self.cells.codes):,} cells are not {wanted}{self.quote(mask)}."
        if self.count(mask) > len(self.cells.codes) / 2:
            self.refuse(f"{found} Correct them, or choose another column or kind.", mask)
        elif self.ask(
            "unreadable", f"{found} Correct them, or confirm them as missing.",
            {"missing": "Treat them as missing"}, mask,
        ):  # fmt: skip
            self.note(f"Not {wanted}, confirmed as missing", mask)


def quotable(text: str, count: int) -> bool:
    """Whether a text is a code or a shared label, and so neither an identifier nor free text."""
    fewest = STOCK_PHRASE if re.search(r"\d{4}|@", text) else 3
    return len(text) <= (40 if count >= fewest else 3)
