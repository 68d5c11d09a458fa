"""What is wrong with an input, where, and what to do about it."""

from dataclasses import dataclass, field

ROWS_NAMED = 8


@dataclass(frozen=True)
class Problem:
    """A fault in the input. With `options` it is a question, answered in `Plan.answers[key]`."""

    text: str
    column: str = ""
    rows: tuple[int, ...] = ()
    key: str = ""
    options: dict[str, str] = field(default_factory=dict)
    several: bool = False

    def __str__(self) -> str:
        place = [f"Column “{self.column}”"] if self.column else []
        if self.rows:
            named = ", ".join(map(str, self.rows[:ROWS_NAMED]))
            more = f" and {len(self.rows) - ROWS_NAMED:,} more" if len(self.rows) > ROWS_NAMED else ""
            place.append(f"row{'s' if len(self.rows) > 1 else ''} {named}{more}")
        where = ", ".join(place)
        return f"{where[0].upper()}{where[1:]}: {self.text}" if where else self.text


class InputError(ValueError):
    """Every problem found in one pass over the input."""

    def __init__(self, *problems: Problem | str) -> None:
        self.problems = [Problem(p) if isinstance(p, str) else p for p in problems]
        super().__init__("\n".join(map(str, self.problems)))
