"""The Plan: every choice that an analysis makes, as plain data."""

import datetime
import math
import re
from typing import Annotated, Any, Literal, Self

from pydantic import Field, ValidationInfo, model_validator

from riskcore.spec.data import Data
from riskcore.spec.fingerprint import Fingerprint
from riskcore.spec.problems import InputError

Kind = Literal["number", "yes_no", "category"]


class Column(Data):
    """How one column is read and used.

    condition_factor: what takes a condition's numbers into the cohort's units, once a file has settled it.
    """

    label: str = ""
    kind: Kind | None = None
    unit: str = ""
    low: float | None = None
    high: float | None = None
    typical: tuple[float, float] | None = None
    transform: Literal["none", "log", "spline"] = "none"
    missing: Literal["keep", "exclude"] = "keep"
    missing_label: str = "not recorded"
    per: float | None = Field(default=None, gt=0)
    bands: tuple[float, ...] = ()
    levels: tuple[str, ...] = ()
    yes: tuple[str, ...] = ()
    no: tuple[str, ...] = ()
    observed: tuple[str, ...] = ()
    scale: Literal["probability", "percent", "points"] | None = None
    recalibrate: Literal["none", "level", "level and slope"] = "none"
    condition_factor: float | None = Field(default=None, gt=0)

    @model_validator(mode="after")
    def _ordered(self) -> Self:
        if self.low is not None and self.high is not None and self.low > self.high:
            raise ValueError("the lowest valid value is above the highest")
        if list(self.bands) != sorted(set(self.bands)):
            raise ValueError("bands must rise")
        return self


class Condition(Data):
    """Rows whose value is one of `values`, or lies within the bounds. With neither: a yes.

    Bounds are in the units that the file shows. With `either`, meeting one of them is enough.
    """

    column: str
    values: tuple[str, ...] = ()
    at_least: float | None = None
    at_most: float | None = None
    either: bool = False


class Rule(Condition):
    """A fixed rule to weigh against the model: act on the rows that meet it, whatever the ratio."""

    name: str = Field(min_length=1)

    @classmethod
    def parse(cls, text: str) -> Self:
        """
        >>> Rule.parse("troponin>=14").at_least, Rule.parse("ecg = ST up, ST down").values
        (14.0, ('ST up', 'ST down'))
        """
        found = re.fullmatch(r"\s*([^<>=!≥≤]+?)\s*(>=|≥|<=|≤|=)\s*([^<>=]+?)\s*", text)
        if not found:
            raise InputError(f"Cannot read the rule “{text}”. Write COLUMN>=V, COLUMN<=V or COLUMN=A,B.")
        column, sign, value = found.groups()
        if sign == "=":
            return cls(name=text, column=column, values=tuple(part.strip() for part in value.split(",")))
        if not re.fullmatch(r"-?(\d+\.?\d*|\.\d+)(e-?\d+)?%?", value):
            raise InputError(f"In the rule “{text}”, “{value}” is not a number. Write it as 14 or 14.5.")
        end = "at_least" if sign in (">=", "≥") else "at_most"
        return cls.checked({"name": text, "column": column, end: float(value.removesuffix("%"))})

    @classmethod
    def of(cls, condition: Condition) -> Self:
        ends = [(">=", condition.at_least), ("<=", condition.at_most)]
        bounds = [f"{sign}{number:.12g}" for sign, number in ends if number is not None]
        stated = (" or " if condition.either else " and ").join(
            bounds
        ) or f"={','.join(condition.values) or 'yes'}"
        return cls(name=condition.column + stated, **dict(condition))


class Split(Data):
    """`automatic` leaves the method to the size of the extract. An analysis's plan states the one it used."""

    method: Literal["automatic", "every-row", "patient", "file-order", "date", "column", "none"] = "patient"
    share: float = Field(default=0.35, gt=0, lt=1)
    seed: int = Field(default=7, ge=0, lt=2**32)
    held_out: Condition | None = None

    @model_validator(mode="after")
    def _names_its_rows(self) -> Self:
        if (self.method == "column") != (self.held_out is not None):
            raise ValueError("a split by column, and no other, names the rows held out")
        return self


class Repeats(Data):
    """For a score that is written many times in a stay: its columns, and how its alerts are counted.

    warning_hours: a score counts only if it came more than this long before the event.
    """

    stay: str
    time: str
    event_time: str
    warning_hours: float = Field(default=0, ge=0, le=8760)
    hours_between_alerts: float = Field(default=12, ge=0.01, le=8760)

    @property
    def columns(self) -> list[str]:
        return [self.stay, self.time, self.event_time]


Word = Annotated[str, Field(min_length=1, max_length=60)]


class Wording(Data):
    event: Word = "event"
    events: Word = "events"
    act: Word = "admit"
    acted: Word = "admitted"
    actions: Word = "admissions"
    spared: Word = "sent home"
    rows: Word = "attendances"


ACTIONS = {
    act: Wording(act=act, acted=acted, actions=actions, spared=f"not {acted}", rows="patients")
    for act, acted, actions in [
        ("refer", "referred", "referrals"),
        ("screen", "screened", "screenings"),
        ("treat", "treated", "treatments"),
        ("test", "tested", "tests"),
        ("flag", "flagged", "alerts"),
    ]
} | {"admit": Wording()}
ALERTS = Wording(act="alert", acted="alerted", actions="alerted stays", spared="not alerted", rows="stays")


class Plan(Data):
    """Columns are named by role; `columns` says how each is read. docs/plan.md has the format."""

    version: Literal[2] = 2
    name: str = "Risk analysis"
    outcome: str
    predictors: tuple[str, ...] = ()
    scores: tuple[str, ...] = ()
    rival_scores: tuple[str, ...] = ()
    compare: tuple[Rule, ...] = ()
    evaluate: str | None = None
    id: str | None = None
    date: str | None = None
    practice: str | None = None
    site: str | None = None
    repeats: Repeats | None = None
    subgroups: tuple[str, ...] = ()
    decoys: tuple[str, ...] = ()
    optional: tuple[str, ...] = ()
    columns: dict[str, Column] = {}
    include: tuple[Condition, ...] = ()
    rules: tuple[Condition, ...] = ()
    copies: Literal["whole row", "plan columns"] = "whole row"
    follow_up_days: int = Field(default=0, ge=0, le=36_500)
    extracted_on: datetime.date | None = None
    after: datetime.date | None = None
    never_used: tuple[tuple[datetime.date, datetime.date], ...] = ()  # spans of days, though not `after`
    already_used: tuple[Fingerprint, ...] = ()
    split: Split = Split(method="automatic")
    wording: Wording = Wording()
    answers: dict[str, str] = {}

    @model_validator(mode="before")
    @classmethod
    def _upgraded(cls, fields: Any, info: ValidationInfo) -> Any:
        """Format 1 keeps its meaning. A file that states no version was written for it."""
        if isinstance(fields, dict) and fields.get("version", 1 if info.mode == "json" else 2) == 1:
            return {"split": {"method": "patient"}, **fields, "version": 2}
        return fields

    @model_validator(mode="before")
    @classmethod
    def _site_is_a_subgroup(cls, fields: Any) -> Any:
        if isinstance(fields, dict) and isinstance(groups := fields.get("subgroups", ()), list | tuple):
            site = fields.get("site")
            return fields | {"subgroups": [*groups, site]} if site and site not in groups else fields
        return fields

    @model_validator(mode="before")
    @classmethod
    def _repeated_scores_alert(cls, fields: Any) -> Any:
        return {"wording": ALERTS} | fields if isinstance(fields, dict) and fields.get("repeats") else fields

    @model_validator(mode="after")
    def _suits_a_repeated_score(self) -> Self:
        if (repeats := self.repeats) is None:
            return self
        if self.predictors or self.rules:
            raise ValueError(
                "a score that repeats is judged as it was written, so the plan can have no predictors to fit "
                "and no rules that act whatever the score"
            )
        if repeats.time == repeats.event_time:
            raise ValueError("the score's time and the event's need different names: rename one in its file")
        others = [*self.rivals, *self.subgroups, *self.decoys, *(each.column for each in self.conditions)]
        # The event's time can stand for the outcome, the score's for the date, and the stay for the patient.
        shared = [(self.outcome, repeats.event_time), (self.date, repeats.time), (self.id, repeats.stay)]
        others += [name for name, twin in shared if name and name != twin]
        for name in repeats.columns:
            if name in (*others, self.practice) or repeats.columns.count(name) > 1:
                raise ValueError(f"“{name}” has two roles, and may have only one")
        return self

    @model_validator(mode="after")
    def _roles_are_distinct(self) -> Self:
        if not (self.predictors or self.scores or self.compare):
            raise ValueError("choose predictors to fit, or a score to evaluate")
        roles = [self.outcome, self.id, self.date, *self.predictors, *self.scores, *self.decoys]
        if self.id and self.id in [*self.predictors, *self.scores, *self.decoys, *self.subgroups]:
            raise ValueError(f"“{self.id}” is the patient id, so it cannot be a predictor, score or subgroup")
        for name in filter(None, roles):
            if roles.count(name) > 1:
                raise ValueError(f"“{name}” has two roles, and may have only one")
        selecting = [
            *self.rival_scores,
            *self.subgroups,
            *(condition.column for condition in self.conditions),
            self.practice,
        ]
        for name in filter(None, selecting):
            if name in (self.outcome, self.id, self.date):
                raise ValueError(f"“{name}” is the outcome, id or date, so it cannot also select rows")
        if self.site and self.site in (*self.scores, self.practice):
            raise ValueError(f"“{self.site}” is the site, so it cannot also be a score or what was done")
        if self.evaluate not in (None, *self.rivals):
            raise ValueError("`evaluate` must name one of the scores, or a rule in `compare`")
        names = [*self.rivals, *(set(self.used) & {rule.name for rule in self.compare})]
        if twice := [name for name in names if names.count(name) > 1]:
            raise ValueError(f"“{twice[0]}” is already among the strategies or the columns")
        return self

    @property
    def conditions(self) -> list[Condition]:
        return [*self.include, *self.rules, *filter(None, [self.split.held_out]), *self.compare]

    @property
    def rivals(self) -> list[str]:
        """The name of each score and fixed rule. The cohort has a column for each."""
        return [*self.scores, *self.rival_scores, *(rule.name for rule in self.compare)]

    @property
    def used(self) -> list[str]:
        names = [self.outcome, self.id, self.date, self.practice, *self.predictors, *self.scores]
        names += [*self.subgroups, *self.decoys, *(condition.column for condition in self.conditions)]
        names += [*self.rival_scores, *(self.repeats.columns if self.repeats else [])]
        return list(dict.fromkeys(filter(None, names)))

    @property
    def only_compared(self) -> set[str]:
        """The columns that are there for a comparison alone. They must not move any row or the split."""
        return set(self.used) - set(self.model_copy(update={"compare": (), "rival_scores": ()}).used)

    @property
    def primary_score(self) -> str | None:
        """The score or fixed rule that is model A, or None if the fitted model is."""
        return self.evaluate or (None if self.predictors else self.rivals[0])

    def rule_named(self, name: str | None) -> Rule | None:
        return next((rule for rule in self.compare if rule.name == name), None)

    def may_lack(self, name: str) -> bool:
        """Whether a file can be analysed without this column. It never can without what is modelled."""
        return name in self.optional and name not in (self.outcome, *self.predictors, *self.scores)

    def is_score(self, name: str) -> bool:
        """Whether a column is read as a score. One that only a condition still uses keeps its scale."""
        selects = name not in self.predictors and any(each.column == name for each in self.conditions)
        is_rival = name in self.rival_scores and name not in (*self.predictors, *self.subgroups, *self.decoys)
        return name in self.scores or is_rival or (selects and self.column(name).scale is not None)

    def _is_percent(self, name: str) -> bool:
        spec = self.column(name)
        return spec.scale == "percent" and spec.condition_factor is None and name not in self.predictors

    def in_cohort_units(self, name: str, number: float) -> float:
        """A condition's number, which is in the units that the file shows, as the cohort holds it."""
        factor = 0.01 if self._is_percent(name) else self.column(name).condition_factor or 1
        return number if factor == 1 else float(f"{number * factor:.14g}")

    def bounds(self, condition: Condition) -> tuple[float, float]:
        """`at_least` and `at_most` in the cohort's units. An absent one is infinite."""
        low = -math.inf if condition.at_least is None else condition.at_least
        high = math.inf if condition.at_most is None else condition.at_most
        return self.in_cohort_units(condition.column, low), self.in_cohort_units(condition.column, high)

    def why_never_met(self, condition: Condition) -> str:
        """A message if no valid value can meet the condition, or every one does by mistake; or else ""."""
        spec, (low, high) = self.column(condition.column), self.bounds(condition)
        stated = f"“{self.describe(condition)}”"
        if condition.either and math.isfinite(low) and math.isfinite(high):
            return f"Every value meets {stated}. Swap the two numbers." if low <= high else ""
        if low > high:
            return f"No value can meet {stated}. Swap the two numbers, or choose either end."
        is_risk = self.is_score(condition.column) and spec.scale in ("probability", "percent")
        least, most = (0, 1) if is_risk or spec.kind == "yes_no" else (spec.low, spec.high)
        if (most is not None and low > most) or (least is not None and high < least):
            return f"No value can meet {stated}, which is out of range. Use the units that the file shows."
        return ""

    def describe(self, condition: Condition) -> str:
        sign = "%" if self._is_percent(condition.column) else ""
        bounds = [("at or above", condition.at_least), ("at or below", condition.at_most)]
        ends = [f"{words} {number:g}{sign}" for words, number in bounds if number is not None]
        parts = [f"is {' or '.join(condition.values)}"] if condition.values else []
        parts += [(" or " if condition.either else " and ").join(ends)] if ends else []
        return f"{self.label(condition.column)} {' and '.join(parts)}".strip()

    def column(self, name: str) -> Column:
        if rule := self.rule_named(name):
            label = self.describe(rule).replace("at or above", "≥").replace("at or below", "≤")
            return Column(kind="yes_no", label=label)
        return self.columns.get(name) or Column()

    def label(self, name: str) -> str:
        return self.column(name).label or (name[:1].upper() + name[1:]).replace("_", " ")

    def with_column(self, name: str, **changes: Any) -> Self:
        return self.but(columns={**self.columns, name: self.column(name).but(**changes)})

    def repeating(self, repeats: Repeats | None) -> Self:
        """In the words of alerts, unless it has words of its own."""
        words = ALERTS if repeats and self.wording.act == Wording().act else self.wording
        return self.but(
            repeats=repeats, wording=words.but(event=self.wording.event, events=self.wording.events)
        )

    def without(self, absent: set[str]) -> Self:
        """The plan for a file that lacks some optional columns."""
        single = {role: None for role in ("id", "date", "practice", "site") if getattr(self, role) in absent}
        if self.date in absent:
            single |= {"after": None, "extracted_on": None}
        return self.but(
            **single,
            decoys=[name for name in self.decoys if name not in absent],
            subgroups=[name for name in self.subgroups if name not in absent],
        )

    def settled_as(self, used: "Plan") -> Self:
        """With what an analysis settled and the next file must be held to: `used` is that analysis's plan."""
        plan = self.but(split=used.split, answers=used.answers)
        for name, spec in used.columns.items():
            kept = {
                "no": spec.no,
                "observed": spec.observed,
                "levels": spec.levels,
                "condition_factor": spec.condition_factor,
            }
            plan = plan.with_column(name, **kept) if any(kept.values()) else plan
            plan = plan.with_column(name, yes=spec.yes, kind=spec.kind) if spec.yes else plan
        return plan
