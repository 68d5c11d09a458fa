"""Measuring and wrapping text, for writers that must know how much fits. Sizes are in points."""

import re
import unicodedata
from functools import cache, lru_cache

# Each character comes from the first of these that is installed and has it. DejaVu comes with matplotlib.
FAMILIES = (
    "Arial", "Liberation Sans", "DejaVu Sans", "Noto Sans CJK JP", "Microsoft YaHei", "Malgun Gothic",
    "Nirmala UI", "Arial Unicode MS", "Droid Sans Fallback",
)  # fmt: skip
LINE_HEIGHT = 1.2
BOLD_WIDENING = 1.1


@cache
def installed_fonts() -> dict[str, str]:
    """The file of each family's regular face, in order of preference."""
    from matplotlib.font_manager import fontManager

    files = {
        font.name: font.fname
        for font in fontManager.ttflist
        if (font.style, font.weight, font.stretch) == ("normal", 400, "normal")
    }
    return {family: files[family] for family in FAMILIES if family in files}


@lru_cache(maxsize=20_000)
def _advance(character: str) -> float | None:
    """A character's width as a share of the font size, or None if no font has it."""
    from matplotlib.font_manager import get_font
    from matplotlib.ft2font import LoadFlags

    for file in installed_fonts().values():
        font = get_font(file)
        if font.get_char_index(ord(character)):
            font.set_size(100, 72)
            return font.load_char(ord(character), LoadFlags.NO_HINTING).linearHoriAdvance / 2**16 / 100
    return None


def printable(text: str) -> str:
    """Without the characters that XML forbids. Every kind of line break becomes a newline."""
    text = "\n".join(re.split(r"\r\n|[\r\v\f\x85\u2028\u2029]", text)).replace("\t", " ")
    return re.sub(r"[\x00-\x08\x0e-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]", "", text)


def drawable(text: str) -> str:
    """With a replacement mark for each character that no font has."""
    return "".join(
        character if character == "\n" or _advance(character) is not None else "\ufffd"
        for character in unicodedata.normalize("NFC", printable(text))
    )


def width(text: str, size: float) -> float:
    """Of the longest line. A character that no font here has is taken to be square."""
    return size * max(sum(_advance(character) or 1 for character in line) for line in text.split("\n"))


def wrap(text: str, room: float, size: float) -> list[str]:
    """Lines that fit the room. Each keeps its trailing space or newline, so together they are the text."""
    lines, used = [""], 0.0
    for word in re.findall(r"[^ \n]*[ \n]|[^ \n]+", text):
        is_too_long = width(word.rstrip(), size) > room
        for at, piece in enumerate(word if is_too_long else [word]):
            overflows = used + width(piece.rstrip(), size) > room or (is_too_long and at == 0)
            if lines[-1].endswith("\n") or (lines[-1] and piece.strip() and overflows):
                lines.append("")
                used = 0.0
            lines[-1] += piece
            used += width(piece, size)
    return lines


def shorten(text: str, room: float, size: float, most_lines: int) -> list[str]:
    """As `wrap`, but ending in an ellipsis where the text needs more lines."""
    lines = wrap(text, room, size)
    if len(lines) <= most_lines:
        return lines
    last = (lines[most_lines - 1] + lines[most_lines]).replace("\n", " ").rstrip()
    while last and width(f"{last}…", size) > room:
        last = last[:-1].rstrip()
    return [*lines[: most_lines - 1], f"{last}…"]
