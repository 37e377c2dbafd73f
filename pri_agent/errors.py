"""The one error that users are meant to read."""


class InputError(ValueError):
    """A wrong file, option or argument. Its text is one line: the file, the place and the cause."""
