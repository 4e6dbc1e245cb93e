-- Four tables joined: the nations whose customers return the most.
SELECT n_name AS nation, count(*) AS items, sum(l_extendedprice) AS returned
FROM lineitem
JOIN orders ON l_orderkey = o_orderkey
JOIN customer ON o_custkey = c_custkey
JOIN nation ON c_nationkey = n_nationkey
WHERE l_returnflag = 'R'
GROUP BY nation
ORDER BY returned DESC
LIMIT 5;
