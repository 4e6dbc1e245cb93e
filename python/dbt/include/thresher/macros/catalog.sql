{# Questions about schemas, relations and columns. #}

{% macro thresher_same_name(column, name) -%}
  lower({{ column }}) = lower({{ adapter.string_literal(name) }})
{%- endmacro %}

{% macro thresher__list_schemas(database) %}
  {{ return(run_query(
    "select schema_name from duckdb_schemas() where " ~ thresher_same_name("database_name", database.strip('"')))) }}
{% endmacro %}

{% macro thresher__check_schema_exists(information_schema, schema) %}
  {% set sql %}
    select count(*) from duckdb_schemas()
    where {{ thresher_same_name("database_name", information_schema.database) }}
      and {{ thresher_same_name("schema_name", schema) }}
  {% endset %}
  {{ return(run_query(sql)) }}
{% endmacro %}

{% macro thresher__list_relations_without_caching(schema_relation) %}
  {% set sql %}
    select table_catalog, table_name, table_schema, if(table_type = 'VIEW', 'view', 'table')
    from information_schema.tables
    where {{ thresher_same_name("table_catalog", schema_relation.database) }}
      and {{ thresher_same_name("table_schema", schema_relation.schema) }}
  {% endset %}
  {{ return(run_query(sql)) }}
{% endmacro %}

{% macro thresher__get_columns_in_relation(relation) %}
  {% set sql %}
    {% if relation.location %}
      select column_name, column_type from (describe from {{ relation }})
    {% else %}
      select column_name, data_type from duckdb_columns()
      where {{ thresher_same_name("table_name", relation.identifier) }}
        and {{ thresher_same_name("database_name", relation.database or "temp") }}
        and {{ thresher_same_name("schema_name", relation.schema or "main") }}
      order by column_index
    {% endif %}
  {% endset %}
  {{ return(sql_convert_columns_in_relation(run_query(sql))) }}
{% endmacro %}

{% macro thresher_catalog(information_schema, conditions) %}
  {% set sql %}
    select database_name as table_database, schema_name as table_schema, table_name, table_type,
      relations.comment as table_comment, column_name, column_index, data_type as column_type,
      columns.comment as column_comment, null::varchar as table_owner
    from (
      select database_name, schema_name, table_name, 'BASE TABLE' as table_type, comment from duckdb_tables()
      union all select database_name, schema_name, view_name, 'VIEW', comment from duckdb_views()
    ) relations join duckdb_columns() columns using (database_name, schema_name, table_name)
    where {{ thresher_same_name("database_name", information_schema.database) }} and ({{ conditions | join(" or ") }})
    order by schema_name, table_name, column_index
  {% endset %}
  {{ return(run_query(sql)) }}
{% endmacro %}

{% macro thresher__get_catalog(information_schema, schemas) %}
  {% set conditions = [] %}
  {% for schema in schemas %}{% do conditions.append(thresher_same_name("schema_name", schema)) %}{% endfor %}
  {{ return(thresher_catalog(information_schema, conditions)) }}
{% endmacro %}

{% macro thresher__get_catalog_relations(information_schema, relations) %}
  {% set conditions = [] %}
  {% for relation in relations %}
    {% set table = thresher_same_name("table_name", relation.identifier) if relation.identifier else "true" %}
    {% do conditions.append(thresher_same_name("schema_name", relation.schema) ~ " and " ~ table) %}
  {% endfor %}
  {{ return(thresher_catalog(information_schema, conditions)) }}
{% endmacro %}
