{# A model that is a file, and a view of that file. #}

{% materialization external, adapter="thresher" %}
  {% set format = config.get("format") or config.get("location", "").split(".")[1:] | last or "parquet" %}
  {% set location = config.get("location") or this.identifier ~ "." ~ format %}
  {% set options = config.get("options") or {} %}
  {% set view = this.incorporate(type="view") %}
  {% set existing = load_cached_relation(this) %}

  {{ run_hooks(pre_hooks, inside_transaction=false) }}
  {{ run_hooks(pre_hooks, inside_transaction=true) }}
  {% call statement("main") %}
    copy (
      {{ sql }}
    ) to {{ adapter.string_literal(location) }} (
      {% if config.get("format") or "." not in location %}format {{ adapter.string_literal(format) }},{% endif %}
      {% for name, value in options.items() %}
        {{ adapter.quote(name) }}
        {{ "(" ~ value ~ ")" if name == "partition_by" and value is string
           else adapter.string_literal(value) if value is string else value }},
      {% endfor %}
      overwrite {{ "partition_by" in options and "append" not in options }}
    )
  {% endcall %}
  {% if existing is not none and not existing.is_view %}{% do adapter.drop_relation(existing) %}{% endif %}
  {% call statement("view") %}
    create or replace view {{ view }} as from
    {% if config.get("format") %}read_{{ format }}({{ adapter.string_literal(location) }})
    {% else %}{{ adapter.string_literal(location) }}{% endif %}
  {% endcall %}
  {% do persist_docs(view, model) %}
  {{ run_hooks(post_hooks, inside_transaction=true) }}
  {% do adapter.commit() %}
  {{ run_hooks(post_hooks, inside_transaction=false) }}
  {{ return({"relations": [view]}) }}
{% endmaterialization %}
