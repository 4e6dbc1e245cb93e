"""The errors that a statement can raise. After any of them the connection stays usable."""


class Error(Exception):
    """The base of every error of the engine."""


class ParserError(Error):
    """The text is not valid SQL."""


class BinderError(Error):
    """A column is unknown or ambiguous, or types or clauses do not fit together."""


class CatalogError(Error):
    """A table, view, function, type or setting is unknown, or a name is taken."""


class ConversionError(Error):
    """A value does not convert to the type asked for."""


class OutOfRangeError(Error):
    """A computation overflowed, or is undefined for its arguments."""


class InvalidInputError(Error):
    """An argument, a setting's value or the data is not acceptable."""


class ConstraintError(Error):
    """A statement would put NULL into a NOT NULL column."""


class FileError(Error):
    """A file is missing, unreadable or damaged."""


class OutOfMemoryError(Error):
    """The statement needs more memory than it can get."""


class InterruptError(Error):
    """`Connection.interrupt` stopped the query."""


class NotSupportedError(Error):
    """The statement uses something that the engine lacks."""


class InternalError(Error):
    """A bug in the engine."""
