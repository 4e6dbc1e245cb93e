-- An ASOF join: how long customers wait between one order and the next.
SELECT later.o_orderpriority, count(*) AS orders, round(avg(later.o_orderdate - earlier.o_orderdate), 1) AS days
FROM orders later
ASOF JOIN orders earlier ON later.o_custkey = earlier.o_custkey AND later.o_orderdate > earlier.o_orderdate
GROUP BY ALL
ORDER BY ALL;
