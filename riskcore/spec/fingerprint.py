"""What lets a file's rows be recognised again, and says nothing of any one of them."""

from pydantic import Field

from riskcore.spec.data import Data


class Fingerprint(Data):
    """`total` is the sum, in hexadecimal, of a hash of each row's values in `columns`."""

    columns: tuple[str, ...]
    rows: int = Field(gt=0)
    total: str = Field(pattern=r"^[0-9a-f]{16}$")
