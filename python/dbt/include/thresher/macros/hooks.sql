{# dbt's own starts the hooks that are outside the transaction with a COMMIT, which needs one to be open. #}

{% macro run_hooks(hooks, inside_transaction=true) %}
  {% for hook in hooks | selectattr("transaction", "equalto", inside_transaction) %}
    {% if not inside_transaction %}{% do adapter.commit_if_open() %}{% endif %}
    {% set sql = render(hook.sql) | trim %}
    {% if sql %}{% call statement(auto_begin=inside_transaction) %}{{ sql }}{% endcall %}{% endif %}
  {% endfor %}
{% endmacro %}
