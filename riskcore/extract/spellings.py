"""The spellings that have one meaning, in lower case."""

import re


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split("|"))


YES = _words("1|y|yes|t|true|checked|positive|pos|present|ja|oui|wahr|vrai|si|sí|✓|✔")
NO = _words("0|n|no|f|false|unchecked|negative|neg|absent|nein|non|falsch|faux")
SYNONYMS = {
    "male": _words("m|male|man|männlich|homme|masculin"),
    "female": _words("f|female|woman|w|weiblich|femme|féminin"),
}

# Missing in any column. Excel's errors are matched by their shape, which every language shares.
_BLANK = r"|null|\(null\)|<null>|\\n|<na>|na|n/a|n\.a\.|nan|nat|\?+|\.+|[-–—]+|\*.*|\(blank\)|err:\d+"
BLANK = _BLANK + r"|#[^\d\s]\S*[!?]|#div/0!|#n/[advb]|#nv|#n\.v\.t\.|#saknas|#puuttuu|#н/д|#+"
# Missing where a number, a yes or no, an id or a date belongs; in a category these are levels.
NO_RESULT = BLANK + (
    r"|none|nil|unknown|unk|missing|unspecified|nd|n/d|nk|n/k|not (done|run|recorded|known|available|measured"
    r"|tested|applicable)|ha?emoly[sz](ed|is)|qns|tnp|clotted|cancell?ed|pending|insufficient( sample)?"
    r"|see (note|comment)s?|refused|declined"
)
TOTAL = r"((grand|overall|sub|[^\d]+ )[ -]?)?totals?( [^\d]*)?:?|sum|summe|gesamt|average|mean|count|σ"
RULE = r"[-=_+─ ]{2,}"

_SAME_UNIT = {
    "pg/ml": "ng/l", "ng/ml": "ug/l", "/min": "bpm", "beats/min": "bpm",
    "y": "years", "yo": "years", "yr": "years", "yrs": "years", "year": "years",
}  # fmt: skip


def unit_key(unit: str) -> str:
    plain = re.sub("[µμ]", "u", unit.lower().replace(" ", ""))
    return _SAME_UNIT.get(plain, plain)


def header_key(name: str) -> str:
    """`Systolic BP` and `systolic_bp` are one name."""
    return re.sub(r"[\W_]+", "", name.casefold()) or name


def label_key(text: str) -> str:
    """`Male`, `male ` and `MALE` are one value, and so are `1` and `1.0`."""
    return re.sub(r"^(-?\d+)[.,]0{1,2}$", r"\1", " ".join(text.casefold().split()))


def is_id_name(name: str) -> bool:
    words = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower()
    return bool(re.search(r"(^|[\W_]|patient|pat|subject)(id|mrn|csn)($|[\W_])|nhs.?n|hospital.?n", words))
