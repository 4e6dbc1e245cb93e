"""Random queries, checked against DuckDB and against the engine without its optimizer."""
