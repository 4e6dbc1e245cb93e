{# Creating and changing tables and views. #}

{% macro thresher__create_table_as(temporary, relation, sql) -%}
  {{ config.get("sql_header") or "" }}
  {% set name = relation.include(database=not temporary, schema=not temporary) %}
  {% if config.get("contract").enforced and not temporary %}
    {{ get_assert_columns_equivalent(sql) }}
    create table {{ name }} {{ get_table_columns_and_constraints() }};
    insert into {{ name }} ({{ adapter.dispatch("get_column_names", "dbt")() }}) (
      {{ get_select_subquery(sql) }}
    );
  {% else %}
    create {{ "or replace temporary" if temporary }} table {{ name }} as (
      {{ sql }}
    );
  {% endif %}
{%- endmacro %}

{# A temporary table has a catalog and a schema of its own. #}
{% macro thresher__make_temp_relation(base_relation, suffix) %}
  {{ return(base_relation.incorporate(
    path={"database": none, "schema": none, "identifier": base_relation.identifier ~ suffix})) }}
{% endmacro %}

{# dbt may call a view by the type of the table that is to replace it. #}
{% macro thresher__rename_relation(from_relation, to_relation) -%}
  {% set views %}
    from duckdb_views() where {{ thresher_same_name("view_name", from_relation.identifier) }}
      and {{ thresher_same_name("schema_name", from_relation.schema) }}
      and {{ thresher_same_name("database_name", from_relation.database) }}
  {% endset %}
  {% set kind = "view" if run_query(views) | length else "table" %}
  {% call statement("rename_relation") -%}
    alter {{ kind }} {{ from_relation.render() }}
    rename to {{ adapter.quote_as_configured(to_relation.identifier, "identifier") }}
  {%- endcall %}
{% endmacro %}

{% macro thresher__alter_column_type(relation, column_name, new_column_type) -%}
  {% do run_query("alter table " ~ relation.render() ~ " alter " ~ adapter.quote(column_name) ~ " type " ~ new_column_type) %}
{% endmacro %}

{% macro thresher__alter_relation_add_remove_columns(relation, add_columns, remove_columns) %}
  {% for column in add_columns or [] %}
    {% do run_query("alter table " ~ relation.render() ~ " add " ~ adapter.quote(column.name) ~ " " ~ column.data_type) %}
  {% endfor %}
  {% for column in remove_columns or [] %}
    {% do run_query("alter table " ~ relation.render() ~ " drop " ~ adapter.quote(column.name)) %}
  {% endfor %}
{% endmacro %}

{% macro thresher__alter_relation_comment(relation, comment) %}
  comment on {{ relation.type }} {{ relation.render() }} is {{ adapter.string_literal(comment) }};
{% endmacro %}

{% macro thresher__alter_column_comment(relation, column_dict) %}
  {% set existing = adapter.get_columns_in_relation(relation) | map(attribute="name") | map("lower") | list %}
  {% for name, column in column_dict.items() if name | lower in existing %}
    comment on column {{ relation.render() }}.{{ adapter.quote(name) }}
    is {{ adapter.string_literal(column.description) }};
  {% endfor %}
{% endmacro %}

{% macro thresher__apply_grants(relation, grant_config, should_revoke) %}
  {% if grant_config %}{% do exceptions.raise_compiler_error("Not supported: grants, since a database has no users") %}{% endif %}
{% endmacro %}

{% macro thresher__get_binding_char() %}{{ return("?") }}{% endmacro %}
