import random
from pathlib import Path

import numpy as np

from graphmdl.formats.files import File
from graphmdl.formats.words import LINE_END, Lexicon, pieces_of


def test_words_are_those_of_split_and_each_has_one_number():
    chance = random.Random(0)
    for length in [1, 2, 600_000, *range(1, 300)]:
        text = "".join(chance.choices("0123456789" * 3 + "  \n\t/:aé°\xa0\x1c\x01", k=length))
        lexicon, pieces = Lexicon(), pieces_of(File(Path(), text.encode()))
        words = lexicon.spelled(np.concatenate([lexicon.words(piece) for piece in pieces]))
        lines = text.removesuffix("\n") + "\n"
        assert list(words) == lines.replace("\n", f" {LINE_END} ").split()
        assert len(set(words.values)) == len(words.values)
