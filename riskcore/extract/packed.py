"""Take an extract out of a zip or gzip archive."""

import gzip
import io
import zipfile

from riskcore.extract.workbook import PROTECTED, ZIP
from riskcore.spec import limits
from riskcore.spec.problems import InputError

GZIP = b"\x1f\x8b"


def _check(size: int) -> None:
    limits.check(size, limits.UNPACKED_BYTES, "bytes in the unpacked file", "Export fewer columns or rows.")


def _from_gzip(content: bytes) -> bytes:
    found = io.BytesIO()
    with gzip.open(io.BytesIO(content)) as file:
        while block := file.read(2**24):
            _check(found.tell() + len(block))
            found.write(block)
    return found.getvalue()


def unpacked(content: bytes) -> bytes:
    """The one file in an archive. Anything else, a workbook included, is returned as it is."""
    if content.startswith(GZIP):
        return _from_gzip(content)
    if not content.startswith(ZIP):
        return content
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        names = archive.namelist()
        if "META-INF/manifest.xml" in names:
            with archive.open("META-INF/manifest.xml") as manifest:
                if b"encryption-data" in manifest.read(2**20):
                    raise InputError(PROTECTED)
        if "content.xml" in names or any(name.startswith("xl/") for name in names):
            return content
        if "[Content_Types].xml" in names:
            raise InputError("This is a document, not a table. Save the extract as a workbook or CSV.")
        files = [
            part
            for part in archive.infolist()
            if not (part.is_dir() or part.filename.rpartition("/")[2].startswith("."))
        ]
        if len(files) != 1:
            raise InputError(
                f"This zip archive holds {len(files)} files. Unpack it, and use the extract alone."
            )
        if files[0].flag_bits & 1:
            raise InputError("The zip archive is password-protected. Unpack it, and use the file inside.")
        _check(files[0].file_size)
        return archive.read(files[0])
