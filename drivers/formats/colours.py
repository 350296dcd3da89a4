"""CSS colours."""

import functools

from inkstand.drivers.marks.mark import BLACK, Colour


@functools.lru_cache(256)
def css_colour(text: str) -> Colour:
    """What cannot be read is taken for ink."""
    from svgelements import Color

    try:
        packed = Color(text.strip()[:80]).value
    except (ValueError, TypeError, OverflowError):
        return BLACK
    return BLACK if packed is None else Colour.from_rgba(packed)
