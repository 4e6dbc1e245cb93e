{{ config(materialized='external', location='daily_revenue.parquet') }}

select ordered_at::date as day, city, category, sum(revenue) as revenue, count(distinct customer_id) as customers
from {{ ref('sales') }} join {{ ref('customers') }} using (customer_id)
group by all
