"""How objects of the lower floors show in a notebook, without importing the code that draws them."""

from functools import singledispatch


@singledispatch
def svg_of(subject: object) -> str | None:
    """A picture of the subject. `drawing/patterns.py` registers a way to draw each `Drawable`."""
    return None


class Drawable:
    """An object that Jupyter shows as a picture."""

    def _repr_svg_(self) -> str | None:
        return svg_of(self)
