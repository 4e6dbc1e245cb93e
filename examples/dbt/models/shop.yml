sources:
  - name: raw
    config:
      meta:
        external_location: "{{ var('raw') }}/{name}*.parquet"
    tables:
      - name: orders
      - name: customers

snapshots:
  - name: customer_history
    relation: source('raw', 'customers')
    config: {unique_key: customer_id, strategy: check, check_cols: [city]}

models:
  - name: sales
    description: Each order with its revenue. A run adds the orders since the last.
    columns:
      - name: order_id
        data_tests: [unique, not_null]
      - name: customer_id
        data_tests:
          - relationships:
              arguments: {to: "ref('customers')", field: customer_id}
