"""What all readers share: a file's content within the size limit, and what the user is to be told."""

import gzip
import io
import zlib
from collections.abc import Iterator, Sequence, Sized
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from graphmdl.errors import InputError, TooLargeError
from graphmdl.formats.options import ReadOptions
from graphmdl.spelling import option

_GZIP_MAGIC = b"\x1f\x8b"
_BLOCK = 1 << 22
_MOST_SWELLING = 200  # How many times its size a gzipped file may hold. Real graphs stay far below.
_ANY_SWELLING_UP_TO = 1 << 26
_MOST_REPEATING = 10  # How many times their size the files' prefixes, defaults and the like may add.
USUAL_LENGTH = 256  # Of an id, a name or an IRI.
SHOWN_ROWS = 4
_MOST_LISTED = 100
_MOST_NAMED = 12
_LONGEST_QUOTE = 60


@dataclass(frozen=True)
class File:
    path: Path
    content: bytes  # Decompressed.
    sheet: str = ""  # Of a workbook.
    unit: str = "line"  # What a place in it is counted in.

    @property
    def plain_path(self) -> Path:
        return without_gz(self.path)

    def text(self, errors: str = "strict") -> str:
        """The content as text, in which every line ends with a line feed alone."""
        try:
            text = io.TextIOWrapper(io.BytesIO(self.content), encoding="utf-8-sig", errors=errors).read()
        except UnicodeDecodeError as error:
            line = error.object.count(b"\n", 0, error.start) + 1
            raise self.error(line, "not UTF-8 text: save the file as UTF-8") from None
        if "\0" in text:
            raise self.error(line_at(text, text.index("\0")), "a zero byte: save the file as UTF-8 text")
        return text

    def lines(self) -> Iterator[tuple[int, str]]:
        """The lines that are not blank, with their numbers."""
        return ((number, line) for number, line in enumerate(self.text().split("\n"), 1) if line.strip())

    def place(self, line: int | None) -> str:
        whole = f"{self.path}, sheet {quoted(self.sheet)}" if self.sheet else str(self.path)
        return f"{whole}, {self.unit} {line}" if line else whole

    def error(self, line: int | None, cause: str) -> InputError:
        return InputError(f"{self.place(line)}: {cause}")


class ShownTable(NamedTuple):
    """How a table starts, and what its columns were taken for."""

    place: str
    names: Sequence[str] | None
    rows: Sequence[Sequence[str]]
    roles: Sequence[str]


class Reading:
    """One call of `read`: its options, the bytes that it may still take, and its notes."""

    def __init__(self, options: ReadOptions) -> None:
        self.options = options
        self.used: set[str] = set()  # The options for which a column was found.
        self.tables: list[ShownTable] = []
        self._bytes_left = options.max_bytes
        self._swelling_left = _ANY_SWELLING_UP_TO
        self._notes: list[str] = []
        self._skipped: list[str] = []
        self._skipped_count = 0

    def open(self, path: Path) -> File:
        try:
            self._check_size(path, path.stat().st_size)
            with path.open("rb") as stream:
                content = _joined(self._blocks(path, stream))
            if content.startswith(_GZIP_MAGIC):
                content = _joined(self._decompressed(path, io.BytesIO(content)))
        except (gzip.BadGzipFile, EOFError, zlib.error) as error:
            raise InputError(f"{path}: a damaged gzip file: {error}") from None
        except OSError as error:
            raise InputError(f"{path}: {error.strerror}") from None
        self._bytes_left -= len(content)
        self._swelling_left += _MOST_REPEATING * len(content)
        return File(path, content)

    def unpack(self, file: File, size: int) -> None:
        """Count the size of a file that a library is about to decompress."""
        _check_swelling(file.path, size, len(file.content))
        self._check_size(file.path, size - len(file.content))
        self._bytes_left -= size - len(file.content)
        self._swelling_left += size

    def swell(self, file: File, size: int, what: str) -> None:
        """Count bytes that a file stands for without holding them, as it does with a prefix or a default."""
        self._swelling_left -= max(0, size)
        if self._swelling_left < 0:
            raise TooLargeError(
                f"{file.place(None)}: written out, its {what} are over the limit of "
                f"{_ANY_SWELLING_UP_TO >> 20} MiB plus {_MOST_REPEATING} times the input's size"
            )

    def directed(self, by_default: bool) -> bool:
        return by_default if self.options.directed is None else self.options.directed

    def note(self, message: str) -> None:
        self._notes.append(message)

    def show_table(
        self, file: File, names: Sequence[str] | None, rows: Sequence[Sequence[str]], roles: Sequence[str]
    ) -> None:
        self.tables.append(ShownTable(file.place(None), names, rows[:SHOWN_ROWS], roles))

    def reject(self, place: str, cause: str) -> None:
        """An unusable record: stop, or count it if the user chose to go on."""
        if not self.options.skip_invalid:
            raise InputError(f"{place}: {cause} ({option('skip_invalid', True)} leaves such records out)")
        self._skipped_count += 1
        if len(self._skipped) < _MOST_LISTED:
            self._skipped.append(f"skipped {place}: {cause}")

    def notes(self) -> list[str]:
        count = self._skipped_count
        cut = f"; the first {_MOST_LISTED} follow" if count > _MOST_LISTED else ""
        total = [f"{count:,} invalid record{'s' * (count > 1)} skipped{cut}"] if count else []
        return [*dict.fromkeys(self._notes), *total, *self._skipped]

    def _decompressed(self, path: Path, packed: io.BytesIO) -> Iterator[bytes]:
        stream = gzip.GzipFile(fileobj=packed)
        for block in self._blocks(path, stream):
            _check_swelling(path, stream.tell(), packed.tell())
            yield block

    def _blocks(self, path: Path, stream: io.BufferedIOBase) -> Iterator[bytes]:
        size = 0
        while block := stream.read(_BLOCK):
            size += len(block)
            self._check_size(path, size)
            yield block

    def _check_size(self, path: Path, size: int) -> None:
        if size > self._bytes_left:
            raise TooLargeError(
                f"{path}: the input is over the limit of {self.options.max_bytes:,} bytes, "
                f"counted over all files, decompressed ({option('max_bytes')} sets it)"
            )


def _joined(blocks: Iterator[bytes]) -> bytes:
    """Unlike `bytes.join`, this never holds the content twice."""
    buffer = io.BytesIO()
    buffer.writelines(blocks)
    return buffer.getvalue()


def _check_swelling(path: Path, size: int, packed_size: int) -> None:
    if size > max(_ANY_SWELLING_UP_TO, _MOST_SWELLING * packed_size):
        raise TooLargeError(
            f"{path}: decompressed, it is over the limit of {_MOST_SWELLING} times its size; "
            "if it really is a graph, save it as plain text first"
        )


def excess(text: Sized) -> int:
    """By how much a text is longer than names usually are. Only that counts where it is repeated."""
    return max(0, len(text) - USUAL_LENGTH)


def without_gz(path: Path) -> Path:
    return path.with_suffix("") if path.suffix.lower() == ".gz" else path


def line_at(text: str, position: int) -> int:
    return text.count("\n", 0, position) + 1


def quoted(value: object) -> str:
    """A user's text, short enough for a message."""
    text = str(value)
    return repr(text if len(text) <= _LONGEST_QUOTE else text[:_LONGEST_QUOTE] + "...")


def listed(names: Sequence[str]) -> str:
    return ", ".join([*map(quoted, names[:_MOST_NAMED]), *["..."] * (len(names) > _MOST_NAMED)]) or "none"
