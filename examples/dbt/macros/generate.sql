{# Writes the raw files of one month. From the second month on, some customers have moved. #}
{% macro generate(month, orders=10000) %}
  {% set customers = orders // 10 %}
  {% call statement() %}
    copy (
      select {{ month * orders }} + i as order_id, i * 7919 % 1000003 % {{ customers }} as customer_id,
        i * 31 % 101 % 7 as product_id, 1 + i % 4 as quantity,
        timestamp '2024-01-01' + to_months({{ month }}) + to_seconds(i * 2419200 // {{ orders }}) as ordered_at
      from range({{ orders }}) r(i)
    ) to '{{ var("raw") }}/orders{{ month }}.parquet';
    copy (
      select i as customer_id, 'Customer ' || i as name,
        ['Oslo', 'Lyon', 'Porto', 'Graz'][1 + (i + if(i % 10 = 0, {{ month }}, 0)) % 4] as city
      from range({{ customers }}) r(i)
    ) to '{{ var("raw") }}/customers.parquet'
  {% endcall %}
{% endmacro %}
