"""The only exceptions, beside OSError, that bad data raises."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from .core.basics import brief as brief


class Error(ValueError):
    """Base class of purecrf's errors."""


class ModelError(Error):
    """A model is malformed, too large, or cannot do what was asked of it."""


class InputError(Error):
    """Items, text or arguments cannot be used."""


class ConstraintError(Error):
    """Rules are malformed, or no labelling obeys them."""


@contextmanager
def raised_as(kind: type[Error]) -> Iterator[None]:
    """core/ knows only ValueError. This gives its errors their class."""
    try:
        yield
    except Error:
        raise
    except ValueError as error:
        raise kind(str(error)) from None


def unknown(kind: str, name: object, known: Sequence[str]) -> str:
    """Say that a name is unknown, and what may have been meant."""
    from difflib import get_close_matches

    by_case = {choice.lower(): choice for choice in known}
    close = get_close_matches(name[:100].lower(), by_case, 1) if isinstance(name, str) else []
    if close:
        return f"unknown {kind} {brief(name)}; did you mean {by_case[close[0]]!r}?"
    more = ", ..." if len(known) > 12 else ""
    return f"unknown {kind} {brief(name)}; known: {', '.join(known[:12])}{more}"
