{{ config(materialized='table') }}

select customer_id, name, city, count(*) as orders, count(distinct product) as products, sum(revenue) as revenue,
  max(ordered_at) as last_order, rank() over (partition by city order by sum(revenue) desc) as rank_in_city
from {{ ref('sales') }} join {{ ref('customers') }} using (customer_id)
group by customer_id, name, city
