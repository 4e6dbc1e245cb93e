-- Scan and aggregate: what each way of shipping earned in 1997.
SELECT l_shipmode, count(*) AS items, sum(l_extendedprice * (1 - l_discount)) AS revenue
FROM lineitem
WHERE extract(year FROM l_shipdate) = 1997
GROUP BY ALL
ORDER BY revenue DESC;
