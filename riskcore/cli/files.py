"""Write what a command has made."""

from contextlib import suppress
from pathlib import Path

import click

from riskcore.spec.problems import InputError


def write_files(files: dict[Path, bytes], *, replace: bool = False) -> None:
    """All of them or none, and never over another file unless asked: it may be a signed record."""
    if taken := [
        path for path in files if not replace and path.exists() and path.read_bytes() != files[path]
    ]:
        names = ", ".join(path.name for path in taken)
        raise InputError(f"{taken[0].parent} already holds {names}. Choose another folder, or move them.")
    drafts = {path: path.with_name(f".{path.name}.part") for path in files}
    try:
        for path, draft in drafts.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            draft.write_bytes(files[path])
        for path, draft in drafts.items():
            draft.replace(path)
    except OSError as error:
        for draft in drafts.values():
            with suppress(OSError):
                draft.unlink()
        raise InputError(f"Cannot write {path}: {error.strerror}. Choose another place.") from None


def write_papers(folder: Path, files: dict[str, bytes]) -> None:
    write_files({folder / name: content for name, content in files.items()})
    for name in files:
        click.echo(f"Wrote {folder / name}", err=True)
    for name in sorted({"record.json", "history.json"} & set(files)):
        click.echo(f"{name} is restricted: it holds exact small counts. Do not forward it.", err=True)
