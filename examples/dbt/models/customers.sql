select customer_id, name, city from {{ ref('customer_history') }} where dbt_valid_to is null
