"""The spellings that have one meaning, in lower case."""

import re
import unicodedata


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split("|"))


YES = _words("1|y|yes|t|true|checked|positive|pos|present|ja|oui|wahr|vrai|si|sí|✓|✔")
NO = _words("0|n|no|f|false|unchecked|negative|neg|absent|nein|non|falsch|faux")
# Outcomes that are no event, whatever the event is called.
NO_EVENT = _words("alive|survived|well|good|recovered|discharged|home|normal|benign|no event|low")
GRADES = _words("minimal|minor|mild|moderate")
# Words that have one order, from the lowest risk to the highest.
LADDERS = [
    [_words(step) for step in ladder.split(", ")]
    for ladder in (
        "none|no, very low|minimal, low|mild|minor, intermediate|medium|moderate, high|severe|major, "
        "very high|very severe|critical",
        "green, yellow, amber|orange, red",
    )
]
# Short words that are nobody's name or diagnosis.
SHORT_WORDS = YES | NO | _words("na|nil|low|man|ii|iii|iv")
SYNONYMS = {
    "male": _words("m|male|man|männlich|homme|masculin"),
    "female": _words("f|female|woman|w|weiblich|femme|féminin"),
}

# Any letter: `\pL` would do, but takes ten times as long to compile as all the rest of a pattern.
LETTER = r"[^\x00-@\[-`{-~]"
# Missing in any column. Excel's errors are matched by their shape, which every language shares.
EMPTY = (
    r"|null|\(null\)|<null>|\\n|<na>|na|n/a|n\.a\.|nan|nat|\?+|\.+|\(blank\)|\*+"
    r"|\*(unspecified|unknown|deleted|not applicable)|err:\d+|#+"
    rf"|#{LETTER}({LETTER}|[/._])*(/0)?[!?]?"
)
DASH = r"[-–—]+"
BLANK = f"{EMPTY}|{DASH}"
NONE = "none|nil"
NOT_KNOWN = r"unknown|unk|missing|unspecified|nk|n/k|not (recorded|known|available)"
UNRECORDED = f"{EMPTY}|{NOT_KNOWN}"
NOT_FOLLOWED = (
    r".*(lost|ltfu?|withdr|transfer|unknown|not known|unable|untrace|contact|moved|emigrat|follow.?up|tbc).*"
)
# Missing where a number, a yes or no, an id or a date belongs; in a category these are levels.
NO_RESULT = (
    rf"{BLANK}|{NONE}|{NOT_KNOWN}|nd|n/d|not (done|run|measured|tested|applicable)|ha?emoly[sz](ed|is)|qns"
    r"|tnp|clotted|cancell?ed|pending|insufficient( sample)?|see (note|comment)s?|refused|declined"
)
NUMERIC = r"[-+<>≤≥=]*[\d\s.,:/%-]*\d[\d\s.,:/%-]*"
BARE_TOTAL = r"((grand|overall|sub|[^\d]+ )[ -]?)?totals?:?|sum|summe|gesamt|average|mean|count|σ"
TOTAL = rf"{BARE_TOTAL}|((grand|overall|sub|[^\d]+ )[ -]?)?totals?\W.*|(all|overall)(\W.*)?"
SYNTHETIC_ID = r"SYN[12]\d{7}"
RULE = r"[-=_+─ ]{2,}"
INFINITE = r"[-+]?(inf|infinity|∞)"
SYSTOLIC = r"systol|sbp|sys.?bp|bp.?sys|\bsys\b"
UNKNOWN_CODES = _words("-1|-9|-99|9|99|999")
UNIT = (
    r"%|°.*|.*/.*|[kmµμun]?g|[cdkm]?m|[dm]?l|m?mol|i?u|lbs?|bpm|mm ?hg|kpa|points?|pts?|m?s|secs?|mins?"
    r"|h|hrs?|y|yo|yrs?|(second|minute|hour|day|week|month|year)s?( old)?"
)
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
