"""Read Stata, SPSS and SAS files, with their labels."""

import io
import re
from collections import Counter
from dataclasses import replace
from typing import Any

import pandas as pd
import pyarrow as pa

from riskcore.extract.cells import Sheet, matches
from riskcore.extract.spellings import NO_RESULT
from riskcore.extract.typed import sheet_from_frame
from riskcore.spec import limits

_SIGNATURES = {
    "dta": rb"<stata_dta>|[\x68-\x73][\x01\x02]\x01",
    "sav": rb"\$FL[23]",
    "sas7bdat": rb"\x00{12}\xc2\xea\x81\x60",
    "xport": rb"HEADER RECORD\*{7}LIB",
}
LONGEST_LABEL = 60
LONGEST_SCALE = 10
_NO_ANSWER = r"(?i)know|\b(not|dk|n/?a)\b|n.t\b|refus|declin|answer|respon|applic|miss|skip|sure"


def statistical_format(content: bytes) -> str | None:
    return next((name for name, start in _SIGNATURES.items() if re.match(start, content)), None)


def _labelled(column: pd.Series, labels: dict[Any, str]) -> pd.Series:
    """Codes become their labels. A measurement with only a few values labelled stays a number."""
    values = column.dropna().unique()
    labels = {value: labels[value] for value in values if labels.get(value, "").strip()}
    gaps = matches(pa.array(list(labels.values()), pa.string()), NO_RESULT)
    is_coded = 2 * len(labels) >= len(values) and (len(labels) == len(values) or not gaps.all())
    if not is_coded:
        # `None` at the foot of a scale is its 0, and no gap.
        labels = {
            value: label for (value, label), gap in zip(labels.items(), gaps, strict=True) if gap and value
        }
    texts = {value: labels.get(value, str(value).removesuffix(".0")) for value in values}
    return column.map(texts).astype("category" if is_coded else object)


def _possible_codes(column: pd.Series, labels: dict[Any, str]) -> dict[float, str]:
    """The labelled numbers, other than those that anchor a short scale, as `Worst` does at 10."""
    if column.dtype.kind not in "iuf":
        return {}
    plain = column[~column.isin(list(labels))]
    low, high = max(plain.min() - 1, 0), min(plain.max() + 1, LONGEST_SCALE)
    return {
        float(code): label
        for code, label in labels.items()
        if not isinstance(code, str)
        and (not (code == 0 or low <= code <= high) or re.search(_NO_ANSWER, label))
    }


def read_statistical(content: bytes, form: str) -> Sheet:
    import pyreadstat  # most runs never need it

    read = getattr(pyreadstat, f"read_{form}")
    try:
        _, about = read(io.BytesIO(content), metadataonly=True)
        limits.check_table(about.number_rows or 0, about.number_columns)
        most = min(limits.ROWS, limits.CELLS // max(about.number_columns, 1))
        frame, about = read(io.BytesIO(content), row_limit=0 if about.number_rows else most + 1)
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError) as error:
        raise ValueError("the file is damaged") from error
    # Stata's usual float has seven digits. Widened, a risk of 0.1 would no longer sit on a threshold of 0.1.
    for name, stored in about.readstat_variable_types.items():
        if stored == "float" and frame[name].dtype == float:
            frame[name] = frame[name].astype("float32")
    codes = {}
    for name, labels in about.variable_value_labels.items():
        codes[name] = _possible_codes(frame[name], labels)
        frame[name] = _labelled(frame[name], labels)
    uses = Counter(about.column_labels)
    titles = {
        name: title
        for name, title in about.column_names_to_labels.items()
        if title and uses[title] == 1 and len(title) <= LONGEST_LABEL
    }
    sheet = sheet_from_frame(frame)
    columns = {name: replace(cells, labels=codes.get(name, {})) for name, cells in sheet.columns.items()}
    return replace(sheet, columns=columns, titles=titles)
