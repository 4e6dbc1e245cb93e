{# dbt's functions that work across databases, where their defaults do not fit. #}

{% macro thresher__current_timestamp() %}now(){% endmacro %}

{% macro thresher__snapshot_get_time() %}now()::timestamp{% endmacro %}

{% macro thresher__snapshot_string_as_time(timestamp) %}
  {{ return(adapter.string_literal(timestamp) ~ "::timestamp") }}
{% endmacro %}

{% macro thresher__date(year, month, day) %}make_date({{ year }}, {{ month }}, {{ day }}){% endmacro %}

{% macro thresher__type_float() %}double{% endmacro %}

{% macro thresher__safe_cast(field, type) %}try_cast({{ field }} as {{ type }}){% endmacro %}

{% macro thresher__dateadd(datepart, interval, from_date_or_timestamp) -%}
  {% set is_literal = (from_date_or_timestamp | trim).endswith("'") -%}
  date_add({{ from_date_or_timestamp }}{{ "::timestamp" if is_literal }}, ({{ interval }}) * interval '1 {{ datepart }}')
{%- endmacro %}

{% macro thresher__datediff(first_date, second_date, datepart) -%}
  {% set first, second = "(" ~ first_date ~ ")::timestamp", "(" ~ second_date ~ ")::timestamp" %}
  {% if datepart == "week" %}
    {# dbt's weeks start on Sunday. #}
    ((date_diff('day', {{ first }}, {{ second }}) + dayofweek({{ first }}) - dayofweek({{ second }})) // 7)
  {% else %}
    date_diff('{{ datepart }}', {{ first }}, {{ second }})
  {% endif %}
{%- endmacro %}

{% macro thresher__listagg(measure, delimiter_text, order_by_clause, limit_num) -%}
  {% if limit_num %}
    array_to_string(list({{ measure }} {{ order_by_clause or "" }})[:{{ limit_num }}], {{ delimiter_text }})
  {% else %}
    string_agg({{ measure }}, {{ delimiter_text }} {{ order_by_clause or "" }})
  {% endif %}
{%- endmacro %}

{% macro thresher__split_part(string_text, delimiter_text, part_number) -%}
  split_part({{ string_text }}, {{ delimiter_text }}, {{ part_number }})
{%- endmacro %}
