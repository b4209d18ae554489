"""Small files that stand for huge graphs, or that would overflow a parser's stack, are refused."""

import pytest

from core.formats.oversized import OVERSIZED
from graphmdl.errors import InputError


@pytest.mark.parametrize("name", OVERSIZED)
def test_an_oversized_input_is_refused_with_its_limit(name, read_text):
    with pytest.raises(InputError, match=r"limit|levels deep|too deeply|has over"):
        read_text(name, OVERSIZED[name]())


def test_brackets_in_comments_and_texts_are_no_nesting(read_text):
    lines = (f'<a> <p> "<<( #", <<( <a> <p> <b{n}> )>> . # <<(\n' for n in range(300))
    assert read_text("a.ttl", "".join(lines)).vertex_count == 1
