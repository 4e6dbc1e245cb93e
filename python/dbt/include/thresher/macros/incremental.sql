{# Strategies of incremental models, besides dbt's own append, delete+insert and merge. #}

{% macro thresher__get_incremental_default_sql(arg_dict) %}
  {{ return(get_incremental_delete_insert_sql(arg_dict)) }}
{% endmacro %}

{% macro thresher__get_incremental_microbatch_sql(arg_dict) %}
  {% set time = config.get("event_time") %}
  delete from {{ arg_dict.target_relation }}
  where {{ time }} >= timestamptz '{{ model.batch.event_time_start }}'
    and {{ time }} < timestamptz '{{ model.batch.event_time_end }}';
  {{ get_incremental_append_sql(arg_dict) }}
{% endmacro %}
