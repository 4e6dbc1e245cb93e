name: shop
version: 1.0.0
profile: shop

vars:
  # The folder with orders*.parquet and customers.parquet, which `dbt run-operation generate` writes.
  raw: .

flags:
  send_anonymous_usage_stats: false
