"""The base of everything that is saved."""

from typing import Any, Self

from pydantic import BaseModel, ConfigDict, ValidationError

from riskcore.spec.problems import InputError


class Data(BaseModel):
    """Immutable, strict and saved as JSON."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    def but(self, **changes: Any) -> Self:
        return self.checked({**dict(self), **changes})

    @classmethod
    def checked(cls, source: dict[str, Any] | bytes | str) -> Self:
        """Build from fields or from JSON, with faults reported as an `InputError`."""
        if isinstance(source, bytes):
            source = source.decode("utf-8-sig", errors="replace")
        try:
            return cls.model_validate(source) if isinstance(source, dict) else cls.model_validate_json(source)
        except ValidationError as error:
            faults = [
                f"{'.'.join(map(str, fault['loc']))} {fault['msg'].removeprefix('Value error, ')}".strip()
                for fault in error.errors()[:3]
            ]
            if (
                isinstance(source, dict) and not error.errors()[0]["loc"]
            ):  # a choice, and no file, is at fault
                raise InputError(f"{faults[0][0].upper()}{faults[0][1:]}.") from None
            raise InputError(f"This is not a valid {cls.__name__.lower()}: {'; '.join(faults)}.") from None

    def to_json(self) -> str:
        return self.model_dump_json(indent=2)
