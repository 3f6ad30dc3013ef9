"""Where polyzero's own files are, and how files are read and written."""

import codecs
import csv
import io
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, BinaryIO

import platformdirs

from polyzero.errors import UserError
from polyzero.paths import user_path

MAX_TEXT_BYTES = 64 * 2**20


def bundled(name: str) -> Path:
    """`conf` or `checkpoints`: inside the package in a wheel, beside it in a checkout."""
    package = Path(__file__).parent
    return package / name if (package / name).is_dir() else package.parent / name


def cache_folder() -> Path:
    """The user's folder for compiled code. It is safe to delete."""
    return Path(os.environ.get("POLYZERO_CACHE") or platformdirs.user_cache_dir("polyzero"))


def write_atomically(path: Path, content: bytes) -> None:
    """Leave `path` either as it was or whole, whenever the process dies."""
    with _replacing(path) as file:
        file.write(content)


@contextmanager
def _replacing(path: Path) -> Iterator[BinaryIO]:
    temporary = path.with_name(f".{path.name}.{os.getpid()}.tmp")
    try:
        with temporary.open("wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        temporary.replace(path)
    finally:
        with suppress(OSError):  # on a read-only disk this fails too, and would hide the first error
            temporary.unlink()


def sync_folder(folder: Path) -> None:
    """Make the renames in a folder outlast a power cut. Windows and some file systems have no way to."""
    with suppress(OSError):
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def write_output(key: str, path: str | Path, content: bytes) -> None:
    """Write a file that the user asked for with `key=path`, making its folder if need be."""
    with output_file(key, path) as file:
        file.write(content)


@contextmanager
def output_file(key: str, path: str | Path) -> Iterator[BinaryIO]:
    """The same for one that is written in parts."""
    try:
        Path(path).parent.mkdir(parents=True, exist_ok=True)
        with _replacing(Path(path)) as file:
            yield file
    except UserError:
        raise
    except (OSError, ValueError) as error:
        raise UserError(f"{key}={path}: cannot write it ({getattr(error, 'strerror', error)}).") from None


def read_bytes(key: str, path: str | Path, limit: int) -> bytes:
    """Read the file that the user named with `key=path`, where `-` is standard input."""
    try:
        if str(path) == "-":
            content = sys.stdin.buffer.read(limit + 1)
        else:
            with user_path(key, path).open("rb") as file:
                content = file.read(limit + 1)
    except OSError as error:
        raise UserError(f"{key}={path}: cannot read it ({error.strerror}).") from None
    if len(content) > limit:
        raise UserError(f"{key}={path}: the file is larger than the limit of {limit:,} bytes.")
    return content


def read_text(key: str, path: str | Path, limit: int = MAX_TEXT_BYTES) -> str:
    """Read the text file that the user named with `key=path`."""
    text = decode(read_bytes(key, path, limit))
    if "\0" in text:
        raise UserError(f"{key}={path}: this is not a text file. Save it as UTF-8.")
    return text


def decode(content: bytes) -> str:
    """Text, however an editor saved it, with every line ending in a plain newline."""
    wide = content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    try:
        text = content.decode("utf-16" if wide else "utf-8-sig")
    except UnicodeDecodeError:
        text = content.decode("cp1252", errors="replace")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def csv_bytes(rows: list[dict[str, Any]]) -> bytes:
    """A table in which text stays text in a spreadsheet."""
    text = io.StringIO()
    writer = csv.DictWriter(text, list(rows[0]), quoting=csv.QUOTE_NONNUMERIC)
    writer.writeheader()
    writer.writerows(
        {key: _as_text(cell) if isinstance(cell, str) else cell for key, cell in row.items()} for row in rows
    )
    # Without a byte-order mark, Excel reads accents in the system's old code page.
    return text.getvalue().encode("utf-8" if text.getvalue().isascii() else "utf-8-sig", errors="replace")


def _as_text(name: str) -> str:
    """An apostrophe keeps a spreadsheet from taking a name for a formula, a number or a date."""
    plain = name[:1].isalpha() or name.startswith(("/", "./", "../", "~"))
    return name if plain and name.lower() not in ("true", "false") else f"'{name}"
