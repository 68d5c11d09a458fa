"""The spellings that have one meaning, in lower case."""

import re
import unicodedata


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split("|"))


YES = _words("1|y|yes|t|true|checked|positive|pos|present|ja|oui|wahr|vrai|si|sí|✓|✔")
NO = _words("0|n|no|f|false|unchecked|negative|neg|absent|nein|non|falsch|faux")
SYNONYMS = {
    "male": _words("m|male|man|männlich|homme|masculin"),
    "female": _words("f|female|woman|w|weiblich|femme|féminin"),
}

# Missing in any column. Excel's errors are matched by their shape, which every language shares.
BLANK = (
    r"|null|\(null\)|<null>|\\n|<na>|na|n/a|n\.a\.|nan|nat|\?+|\.+|[-–—]+|\(blank\)|\*+"
    r"|\*(unspecified|unknown|deleted|not applicable)|err:\d+|#+|#[¡¿]?\pL[\pL/._]*(/0)?[!?]?"
)
# Missing where a number, a yes or no, an id or a date belongs; in a category these are levels.
NO_RESULT = BLANK + (
    r"|none|nil|unknown|unk|missing|unspecified|nd|n/d|nk|n/k|not (done|run|recorded|known|available|measured"
    r"|tested|applicable)|ha?emoly[sz](ed|is)|qns|tnp|clotted|cancell?ed|pending|insufficient( sample)?"
    r"|see (note|comment)s?|refused|declined"
)
TOTAL = r"((grand|overall|sub|[^\d]+ )[ -]?)?totals?( [^\d]*)?:?|sum|summe|gesamt|average|mean|count|σ"
RULE = r"[-=_+─ ]{2,}"
INFINITE = r"[-+]?(inf|infinity|∞)"
SYSTOLIC = r"systol|sbp|sys.?bp|bp.?sys|\bsys\b"
UNKNOWN_CODES = _words("-1|-9|-99|9|99|999")
# Units that a few cells may spell out without differing from the bare numbers around them.
IMPLIED_UNITS = _words("%|bpm|mmhg|years")

_SAME_UNIT = {
    "pg/ml": "ng/l", "ng/ml": "ug/l", "/min": "bpm", "beats/min": "bpm",
    "y": "years", "yo": "years", "yr": "years", "yrs": "years", "year": "years",
}  # fmt: skip


def unit_key(unit: str) -> str:
    plain = re.sub("[µμ]", "u", unit.lower().replace(" ", ""))
    return _SAME_UNIT.get(plain, plain)


def _folded(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


def header_key(name: str) -> str:
    """`Systolic BP` and `systolic_bp` are one name."""
    return re.sub(r"[\W_]+", "", _folded(name)) or name


def label_key(text: str) -> str:
    """`Male`, `male ` and `MALE.` are one value, and so are `1` and `1.0`."""
    return re.sub(r"^(-?\d+)[.,]0{1,2}$|(?<=\w)\.$", r"\1", _folded(text))


def is_id_name(name: str) -> bool:
    words = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower()
    return bool(re.search(r"(^|[\W_]|patient|pat|subject)(id|mrn|csn)($|[\W_])|nhs.?n|hospital.?n", words))
