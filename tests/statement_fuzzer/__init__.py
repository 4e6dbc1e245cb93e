"""Random sequences of writes, alterations and transactions, against DuckDB and plain checks of keys."""
