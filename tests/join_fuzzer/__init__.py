"""A seeded fuzzer of joins and subqueries. Plain nested loops give each answer, and DuckDB checks them."""
