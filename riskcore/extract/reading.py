"""What a converter needs while it reads one column: the texts, and a way to ask, refuse and note."""

import hashlib
import re
from dataclasses import dataclass, field

import numpy as np

from riskcore.extract.cells import Array, Cells, Note, Sheet, matches
from riskcore.extract.spellings import LADDERS, SHORT_WORDS, label_key
from riskcore.spec.plan import Column
from riskcore.spec.problems import InputError, Problem

QUOTED = 12
# One patient's rows can repeat a name or a remark a few times, but not this often.
STOCK_PHRASE = 10
# A text that fewer rows share is in no paper or record, unless the plan names it.
FEWEST_SHARING = 8
LONGEST_CODE = 3
# The percentages of the rows that an answer about stray cells can cover.
CEILINGS = (0.01, 0.1, 0.5, 1, 2, 5, 10, 20, 50, 100)
FEW_CELLS, FEW_SHARE = 10, 0.05


@dataclass
class Remarks:
    """Everything said about a file, so that all of it can be reported together.

    as_signed: a format 1 record is being restored from its own file, so what it left unasked stays as it was.
    """

    answers: dict[str, str]
    as_signed: bool = False
    problems: list[Problem] = field(default_factory=list)
    notes: list[Note] = field(default_factory=list)

    def ask(self, question: Problem, signed: str | None = None) -> str | None:
        """The Plan's answer if it has a valid one; otherwise the question joins the problems."""
        answer = self.answers.get(question.key, "")
        if all(part in question.options for part in (answer.split("|") if question.several else [answer])):
            return answer
        if self.as_signed and signed:
            return signed
        self.problems.append(question)
        return None

    def stop_at_problems(self) -> None:
        if self.problems:
            raise InputError(*self.problems)


@dataclass
class Reading:
    """Masks passed to these methods are over the column's distinct texts.

    named: the keys of values that the plan or its model names, which are levels whatever their spelling.
    """

    name: str
    spec: Column
    cells: Cells
    sheet: Sheet
    remarks: Remarks
    is_outcome: bool = False
    named: frozenset[str] = frozenset()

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
            if (quotable if counted else shareable)(text, count)
            and (count >= STOCK_PHRASE or " " not in text)
        ]
        return f" ({', '.join(shown[:QUOTED])})" if shown else ""

    def ask(
        self,
        topic: str,
        text: str,
        options: dict[str, str],
        mask: Array | None = None,
        several: bool = False,
        signed: str | None = None,
    ) -> str | None:
        key = f"{self.name}:{topic}"
        return self.remarks.ask(Problem(text, self.name, self.rows(mask), key, options, several), signed)

    def restate(self, topic: str, scope: str) -> str:
        """The topic with what it covers. An answer under the bare topic moves there, and covers no more."""
        remarks, bare = self.remarks, f"{self.name}:{topic}"
        if bare not in remarks.answers:
            return f"{topic}({scope})"
        if remarks.as_signed:
            return topic
        others = {key: answer for key, answer in remarks.answers.items() if key != bare}
        remarks.answers = others | {f"{bare}({scope})": remarks.answers[bare]}
        return f"{topic}({scope})"

    def covering(self, topic: str, mask: Array, about: str = "", bare_covers: bool = True) -> str:
        """The topic under which an answer about this many cells is kept, with room for twice as many."""
        percent, rows = 100 * self.count(mask) / len(self.cells.codes), len(self.cells.codes)
        needed = min(100, max(2 * percent, 100 * FEWEST_SHARING / rows))
        scopes = {ceiling: f"{about}up to {ceiling:g} in 100" for ceiling in CEILINGS}
        own = scopes[next(ceiling for ceiling in CEILINGS if ceiling >= needed)]
        if f"{self.name}:{topic}" in self.remarks.answers and (bare_covers or self.remarks.as_signed):
            return self.restate(topic, own)
        wide_enough = (f"{topic}({scope})" for ceiling, scope in scopes.items() if ceiling >= percent)
        return next((t for t in wide_enough if f"{self.name}:{t}" in self.remarks.answers), f"{topic}({own})")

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

    def note_each(self, meaning: str, mask: Array) -> None:
        """A line for each value, so that no value's rows are counted under another's name."""
        stated, lines = set(map(label_key, (*self.spec.yes, *self.spec.no))), dict[str, int]()
        for position in np.flatnonzero(mask):
            text, count = self.cells.texts[position].as_py(), int(self.cells.counts[position])
            name = f"“{text}”" if label_key(text) in stated or shareable(text, count) else "Rarer values"
            lines[name] = lines.get(name, 0) + count
        self.remarks.notes += [Note(self.name, f"{name}, {meaning}", n) for name, n in sorted(lines.items())]

    def unreadable(self, mask: Array, wanted: str, other: dict[str, str] | None = None) -> str | None:
        """Cells that are not what the column should hold become missing only with the user's consent."""
        if not mask.any():
            return None
        count, rows = self.count(mask), len(self.cells.codes)
        found = f"{count:,} of {rows:,} cells are not {wanted}{self.quote(mask)}."
        if count > rows / 2:
            self.refuse(f"{found} Correct them, or choose another column or kind.", mask)
            return None
        about = ""
        if self.is_outcome:  # a digest tells these texts from the next file's, and does not show them
            about = f"{digest(set(map(label_key, self.cells.texts.filter(mask).to_pylist())))}, "
        answer = self.ask(
            self.covering("unreadable", mask, about, bare_covers=count <= max(FEW_CELLS, FEW_SHARE * rows)),
            f"{found} Correct them, or confirm them as missing.",
            {"missing": "Treat them as missing"} | (other or {}),
            mask,
            signed="missing",
        )
        self.note(f"Not {wanted}, confirmed as missing", mask & (answer == "missing"))
        return answer


def quotable(text: str, count: int) -> bool:
    """Whether a text is a code or a shared label, and so neither an identifier nor free text."""
    fewest = STOCK_PHRASE if re.search(r"\d{4}|@", text) else 3
    return len(text) <= (40 if count >= fewest else LONGEST_CODE)


def is_code(text: str) -> bool:
    """`9`, `3a` and `++` say nothing of a patient, however few rows hold them. `Ann` and `HIV` may."""
    return len(text) <= LONGEST_CODE and (sum(map(str.isalpha, text)) < 2 or label_key(text) in SHORT_WORDS)


def shareable(text: str, count: int) -> bool:
    """Whether a text may go beyond a question, into an answer's key, a paper or a record."""
    return is_code(text) or (count >= FEWEST_SHARING and quotable(text, count))


def askable(text: str, count: int) -> bool:
    """Whether a question may show a value. A rare phrase may be a name or a remark, unless it is a grade."""
    is_grade = any(label_key(text).removesuffix(" risk") in step for ladder in LADDERS for step in ladder)
    return quotable(text, count) and (count >= FEWEST_SHARING or " " not in text or is_grade)


def digest(keys: set[str]) -> str:
    """Enough to tell some texts from others, and too little to recover them."""
    return hashlib.sha256(repr(sorted(keys)).encode()).hexdigest()[:4]
