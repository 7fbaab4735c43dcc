"""The only exceptions, beside OSError, that bad data raises."""


class Error(ValueError):
    """Base class of purecrf's errors."""


class ModelError(Error):
    """A model is malformed, too large, or cannot do what was asked of it."""


class InputError(Error):
    """Items, text or arguments cannot be used."""


class ConstraintError(Error):
    """Rules are malformed, or no labelling obeys them."""


def brief(value: object) -> str:
    """Quote untrusted data for a one-line message, however large or deep it is."""
    import reprlib

    quoter = reprlib.Repr()
    quoter.maxstring = quoter.maxother = 80
    quoter.maxlevel = 2
    try:
        return quoter.repr(value)
    except ValueError:  # an int with more digits than Python will print
        return "a huge number"
