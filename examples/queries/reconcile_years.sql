-- A full outer join: customers gained, kept and lost between two years.
WITH spending AS (
    SELECT o_custkey, extract(year FROM o_orderdate) AS year, sum(o_totalprice) AS total
    FROM orders
    GROUP BY ALL
)
SELECT
    CASE WHEN old.total IS NULL THEN 'gained' WHEN new.total IS NULL THEN 'lost' ELSE 'kept' END AS status,
    count(*) AS customers,
    sum(coalesce(new.total, 0) - coalesce(old.total, 0)) AS change
FROM (FROM spending WHERE year = 1996) old
FULL JOIN (FROM spending WHERE year = 1997) new USING (o_custkey)
GROUP BY status
ORDER BY status;
