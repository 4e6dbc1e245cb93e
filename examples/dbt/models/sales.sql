{{ config(materialized='incremental', unique_key='order_id') }}

select order_id, customer_id, product, category, ordered_at, (quantity * price)::decimal(9, 2) as revenue
from {{ source('raw', 'orders') }} join {{ ref('products') }} using (product_id)
{% if is_incremental() %}
where ordered_at >= (select max(ordered_at) from {{ this }})
{% endif %}
