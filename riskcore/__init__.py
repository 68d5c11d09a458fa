"""What a clinical risk score does at a chosen trade-off, and whether to believe it."""

from riskcore.analysis import Analysis, analyse
from riskcore.decision.curve import decision_curve
from riskcore.decision.meeting import Meeting
from riskcore.evidence.performance import performance
from riskcore.evidence.validation import cross_validate
from riskcore.extract.read import read_extract
from riskcore.record import Minutes, Record, make_record, reproduce
from riskcore.results import summary, tables
from riskcore.review import Review, run_review
from riskcore.spec.chest_pain import CHEST_PAIN
from riskcore.spec.plan import Column, Condition, Plan, Split
from riskcore.spec.problems import InputError

__all__ = [
    "CHEST_PAIN", "Analysis", "Column", "Condition", "InputError", "Meeting", "Minutes", "Plan", "Record",
    "Review", "Split", "analyse", "cross_validate", "decision_curve", "make_record", "performance",
    "read_extract", "reproduce", "run_review", "summary", "tables",
]  # fmt: skip
