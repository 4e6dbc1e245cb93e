-- A correlated subquery: orders worth three times their customer's average.
SELECT o_orderstatus, count(*) AS orders, max(o_totalprice) AS largest
FROM orders o
WHERE o_totalprice > 3 * (SELECT avg(o_totalprice) FROM orders WHERE o_custkey = o.o_custkey)
GROUP BY ALL
ORDER BY ALL;
