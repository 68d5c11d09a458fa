"""What a clinical risk score does at a chosen trade-off, and whether to believe it."""

from riskcore.extract.read import read_extract, with_events
from riskcore.spec.chest_pain import CHEST_PAIN
from riskcore.spec.meeting import Meeting
from riskcore.spec.plan import Column, Condition, Plan, Repeats, Rule, Split
from riskcore.spec.problems import InputError
from riskcore.spec.record import Minutes, Record
from riskcore.study.analysis import Analysis, analyse
from riskcore.study.arrays import decision_curve, performance
from riskcore.study.record import make_record, reproduce
from riskcore.study.results import findings, summary, tables
from riskcore.study.review import Review, run_review
from riskcore.study.validation import cross_validate

__all__ = [
    "CHEST_PAIN", "Analysis", "Column", "Condition", "InputError", "Meeting", "Minutes", "Plan", "Record",
    "Repeats", "Review", "Rule", "Split", "analyse", "cross_validate", "decision_curve", "findings",
    "make_record", "performance", "read_extract", "reproduce", "run_review", "summary", "tables",
    "with_events",
]  # fmt: skip
