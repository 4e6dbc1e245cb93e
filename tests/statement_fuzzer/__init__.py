"""Random sequences of writes, alterations and transactions, against DuckDB and against plain checks of keys."""
