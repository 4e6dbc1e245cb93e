"""The errors that a statement can raise. After any of them the connection stays usable."""


class Error(Exception):
    """The base of every error of the engine."""


# The classes that DB-API 2.0 asks for. Each of the engine's errors belongs to one of them.


class Warning(UserWarning):
    """What a statement has to say without failing, such as that it skipped bad rows."""


class InterfaceError(Error):
    """A cursor is closed, or has no result to read."""


class DatabaseError(Error):
    """A statement failed."""


class ProgrammingError(DatabaseError):
    """The statement is wrong."""


class DataError(DatabaseError):
    """The data is wrong for the statement."""


class IntegrityError(DatabaseError):
    """The statement would break a rule of a table."""


class OperationalError(DatabaseError):
    """The statement could not run to its end."""


class ParserError(ProgrammingError):
    """The text is not valid SQL."""


class BinderError(ProgrammingError):
    """A column is unknown or ambiguous, or types or clauses do not fit together."""


class CatalogError(ProgrammingError):
    """A table, view, function, type or setting is unknown, or a name is taken."""


class ConversionError(DataError):
    """A value does not convert to the type asked for."""


class OutOfRangeError(DataError):
    """A computation overflowed, or is undefined for its arguments."""


class InvalidInputError(ProgrammingError):
    """An argument, a setting's value or the data is not acceptable."""


class ConstraintError(IntegrityError):
    """A statement would violate a key, a CHECK or a NOT NULL."""


class FileError(OperationalError):
    """A file is missing, unreadable or damaged."""


class OutOfMemoryError(OperationalError):
    """The statement needs more memory than it can get."""


class InterruptError(OperationalError):
    """`Connection.interrupt` stopped the query."""


class ClusterError(OperationalError):
    """The cluster is missing, lacks what a task needs, or keeps losing its work."""


class TransactionError(OperationalError):
    """A transaction conflicts with another, has been aborted, or is not open."""


class NotSupportedError(DatabaseError):
    """The statement uses something that the engine lacks."""


class InternalError(DatabaseError):
    """A bug in the engine."""
