"""DB-API connections through ADBC, for the tools that exchange Arrow data that way."""

from __future__ import annotations

from os import PathLike, fspath

from adbc_driver_manager import dbapi

from thresher import _engine


def connect(
    database: str | PathLike[str] = ":memory:",
    read_only: bool = False,
    *,
    autocommit: bool = False,
    **settings: object,
) -> dbapi.Connection:
    """Open a database as `thresher.connect` does. The settings are those of `SET`.

    Without `autocommit`, the first statement begins a transaction, which `commit` or `rollback` ends.
    """
    options = {name: str(value) for name, value in settings.items()}
    options |= {"path": fspath(database), "read_only": str(read_only).lower()}
    return dbapi.connect(
        driver=_engine.__file__, entrypoint="AdbcThresherInit", db_kwargs=options, autocommit=autocommit
    )
