"""Text as arrays with a number for each word.

Most words of a graph file are whole numbers, single letters or a few labels. Arithmetic on their bytes
numbers those, which is several times faster than a dictionary, and can run on threads.
"""

import re
import threading

import numpy as np
from numpy.typing import NDArray

from graphmdl.arrays import Coded, Flags, Int32s, Int64s
from graphmdl.formats.files import File
from graphmdl.model.ids import MOST_DIGITS

LINE_END = "\0"  # The word that stands for the end of a line. Its number is 0.
_ASCII = 128  # A word of one such character, other than a digit, has the character's code as its number.
_SPACES = bytes(ord(" ") if chr(byte).isspace() and byte < _ASCII else byte for byte in range(256))
_OF_ONE_BYTE = np.array([-1 - int(chr(b)) if chr(b) in "0123456789" else b for b in range(256)], np.int32)
_PIECE = 1 << 19  # Bytes: so few that a piece's arrays stay in the processor's cache.
_EACH_BYTE = 0x0101010101010101
_FIRST_BYTES = np.array([(1 << 8 * count) - 1 for count in range(9)], np.uint64)
_SLOT_BITS = 12

Eights = NDArray[np.uint64]


def pieces_of(file: File) -> list[memoryview]:
    """The file's text in pieces of whole lines, as UTF-8 in which all white space is ASCII."""
    content = file.content
    if not content.isascii() or b"\0" in content or b"\r" in content:
        text = file.text()
        content = (text if text.isascii() else re.sub(r"[^\S\n ]", " ", text)).encode()
    pieces, start = [], 0
    while start < len(content):
        end = content.find(b"\n", start + _PIECE) + 1 or len(content)
        pieces.append(memoryview(content)[start:end])
        start = end
    return pieces


class Lexicon:
    """Numbers words, from any thread. The whole number `n`, written plainly, is the word `-1 - n`."""

    def __init__(self) -> None:
        self._spellings = [bytes([byte]) for byte in range(_ASCII)]
        self._numbers: dict[bytes, int] = {}
        self._lock = threading.Lock()

    def words(self, piece: memoryview | bytes) -> Int32s:
        """As `str.split` finds them, with `LINE_END` after each line, the last included."""
        ending = b"" if piece[-1:] == b"\n" else b"\n"
        content = b"".join((b" ", piece, ending, b" " * 16)).replace(b"\n", b" \0 ").translate(_SPACES)
        characters = np.frombuffer(content, np.uint8)
        in_word = characters != ord(" ")
        bounds = np.flatnonzero(in_word[1:] != in_word[:-1]) + 1
        starts, lengths = bounds[::2], bounds[1::2] - bounds[::2]
        numbers = _OF_ONE_BYTE.take(characters.take(starts))
        longer = np.flatnonzero(lengths > 1)
        starts, lengths = starts[longer], lengths[longer]
        eights = np.ndarray(len(content) - 7, "<u8", content, strides=1)  # The eight bytes from each on.
        is_whole, values = _whole_numbers(eights[starts], lengths)
        numbers[longer] = -1 - values
        others = np.flatnonzero(~is_whole)
        numbers[longer[others]] = self._looked_up(content, eights, starts[others], lengths[others])
        return numbers

    def spelling(self, word: int) -> str:
        return str(-1 - word) if word < 0 else self._spellings[word].decode()

    def spelled(self, words: Int32s) -> Coded[str]:
        """The words as text, with each distinct one spelled once."""
        lowest, highest = int(words.min(initial=0)), int(words.max(initial=0))
        if highest - lowest > 2 * len(words) + _ASCII:
            distinct, codes = np.unique(words, return_inverse=True)
            return Coded([*map(self.spelling, distinct.tolist())], codes.astype(np.int32))
        numbered = Coded(range(lowest, highest + 1), words - lowest).compact()
        return Coded([*map(self.spelling, numbered.values)], numbered.codes)

    def _looked_up(self, content: bytes, eights: Eights, starts: Int64s, lengths: Int64s) -> Int32s:
        """Short words are hashed into slots, so that of many equal ones just one is looked up."""
        front = eights[starts] & _FIRST_BYTES.take(lengths, mode="clip")
        back = eights[starts + 8] & _FIRST_BYTES.take(lengths - 8, mode="clip")
        slots = ((front + back * 31) * 0x9E3779B97F4A7C15 >> 64 - _SLOT_BITS).astype(np.int64)
        places, holders = np.arange(len(starts)), np.zeros(1 << _SLOT_BITS, np.int64)
        holders[slots] = places
        twins = holders[slots]
        is_same = (front == front[twins]) & (back == back[twins]) & (lengths == lengths[twins])
        twins = np.where(is_same & (lengths <= 16), twins, places)
        own = np.flatnonzero(twins == places)
        bounds = zip(starts[own].tolist(), (starts + lengths)[own].tolist(), strict=True)
        spellings, numbers = [content[start:end] for start, end in bounds], np.empty(len(starts), np.int32)
        with self._lock:
            new = [spelling for spelling in dict.fromkeys(spellings) if spelling not in self._numbers]
            first = len(self._spellings)
            self._numbers.update(zip(new, range(first, first + len(new)), strict=True))
            self._spellings += new
        numbers[own] = [*map(self._numbers.__getitem__, spellings)]
        return numbers[twins]


def _whole_numbers(eights: Eights, lengths: Int64s) -> tuple[Flags, Int32s]:
    """Which words are digits without a zero in front, and their values, from their first eight bytes."""
    plain = eights ^ np.uint64(ord("0") * _EACH_BYTE)
    digits = plain << (64 - 8 * np.minimum(lengths, 8)).astype(np.uint64)
    is_over_nine = (digits | (digits + (127 - 9) * _EACH_BYTE)) & (128 * _EACH_BYTE)
    is_whole = (is_over_nine == 0) & (plain & 0xFF != 0) & (lengths <= MOST_DIGITS)
    pairs = (digits * 10 + (digits >> 8)) & 0x00FF00FF00FF00FF
    fours = (pairs * 100 + (pairs >> 16)) & 0x0000FFFF0000FFFF
    return is_whole, (fours * 10_000 + (fours >> 32)).astype(np.int32)
