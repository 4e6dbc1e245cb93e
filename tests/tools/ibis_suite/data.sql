-- Tables with the names and the columns that Ibis's tests expect, and generated rows.
CREATE MACRO pick(i, salt, choices) AS choices[(1 + hash(i, salt) % len(choices))::BIGINT];
CREATE MACRO below(i, salt, bound) AS (hash(i, salt) % bound)::BIGINT;

CREATE TABLE functional_alltypes AS
SELECT i::INTEGER AS id, i % 2 = 0 AS bool_col, d::TINYINT AS tinyint_col, d::SMALLINT AS smallint_col,
  d::INTEGER AS int_col, d * 10 AS bigint_col, (d * 1.1)::FLOAT AS float_col, (d * 10.1)::DOUBLE AS double_col,
  strftime(t, '%m/%d/%y') AS date_string_col, d::VARCHAR AS string_col, t AS timestamp_col,
  year(t)::INTEGER AS year, month(t)::INTEGER AS month
FROM (SELECT i, i % 10 AS d, TIMESTAMP '2009-01-01' + to_days((i // 10)::INTEGER) + to_milliseconds(i % 310 * 60045) AS t
      FROM range(7300) r(i))
ORDER BY (i // 310 * 7 + 3) % 24, i;

CREATE TABLE diamonds AS
SELECT 0.2::DOUBLE + below(i, 1, 300) / 100 AS carat, pick(i, 2, ['Fair', 'Good', 'Very Good', 'Premium', 'Ideal']) AS cut,
  pick(i, 3, ['D', 'E', 'F', 'G', 'H', 'I', 'J']) AS color,
  pick(i, 4, ['I1', 'SI2', 'SI1', 'VS2', 'VS1', 'VVS2', 'VVS1', 'IF']) AS clarity, 55 + below(i, 5, 150) / 10 AS depth,
  50 + below(i, 6, 150) / 10 AS "table", 326 + below(i, 7, 18000) AS price, below(i, 8, 1000) / 100 AS x,
  below(i, 9, 1000) / 100 AS y, below(i, 10, 600) / 100 AS z
FROM range(53940) r(i);

CREATE TABLE batting AS
SELECT 'player' || i // 10 AS playerID, 1871 + (i // 10 + i % 10) % 145 AS yearID, 1::BIGINT AS stint,
  pick(i, 1, ['BOS', 'NYA', 'CHN', 'PIT']) AS teamID, pick(i, 2, ['AL', 'NL']) AS lgID, 1 + below(i, 3, 160) AS G,
  below(i, 4, 600) AS AB, below(i, 5, 100) AS R, below(i, 6, 200) AS H, below(i, 7, 40) AS X2B, below(i, 8, 10) AS X3B,
  below(i, 9, 50) AS HR, nullif(below(i, 10, 120), 7) AS RBI, below(i, 11, 40) AS SB, below(i, 12, 15) AS CS,
  below(i, 13, 90) AS BB, below(i, 14, 150) AS SO, nullif(below(i, 15, 9), 7) AS IBB, below(i, 16, 9) AS HBP,
  below(i, 17, 9) AS SH, below(i, 18, 9) AS SF, below(i, 19, 20) AS GIDP
FROM range(101332) r(i);

CREATE TABLE awards_players AS
SELECT 'player' || below(i, 1, 12000) AS playerID, pick(i, 2, ['Gold Glove', 'Most Valuable Player', 'Triple Crown']) AS awardID,
  1877 + below(i, 3, 139) AS yearID, pick(i, 4, ['AL', 'NL', 'ML']) AS lgID, pick(i, 5, ['Y', NULL, NULL]) AS tie,
  pick(i, 6, ['P', 'OF', NULL]) AS notes
FROM range(6078) r(i);

CREATE TABLE astronauts AS
SELECT i + 1 AS id, i // 2 + 1 AS number, i // 4 + 1 AS nationwide_number, 'Name ' || i // 2 AS name,
  'Имя ' || i // 2 AS original_name, pick(i, 1, ['male', 'female']) AS sex, 1921 + below(i, 2, 60) AS year_of_birth,
  pick(i, 3, ['U.S.', 'France', 'Japan']) AS nationality, pick(i, 4, ['military', 'civilian']) AS military_civilian,
  'Group ' || below(i, 5, 20) AS selection, 1959 + below(i, 6, 55) AS year_of_selection, 1 + i % 2 AS mission_number,
  2::BIGINT AS total_number_of_missions, pick(i, 7, ['pilot', 'commander']) AS occupation,
  1961 + below(i, 8, 58) AS year_of_mission, 'Mission ' || i // 3 AS mission_title, 'Up ' || i // 3 AS ascend_shuttle,
  'Orbit ' || i // 3 AS in_orbit, 'Down ' || i // 3 AS descend_shuttle, below(i, 9, 9000) / 2 AS hours_mission,
  below(i, 10, 20000) / 2 AS total_hrs_sum, below(i, 11, 7) AS field21, below(i, 12, 80) / 2 AS eva_hrs_mission,
  below(i, 13, 160) / 2 AS total_eva_hrs
FROM range(1277) r(i);

CREATE TABLE struct (abc STRUCT(a DOUBLE, b VARCHAR, c BIGINT));
INSERT INTO struct VALUES ((1, 'banana', 2)), ((2, 'apple', 3)), ((3, 'orange', 4)), ((NULL, 'banana', 2)),
  ((2, NULL, 3)), (NULL), ((3, 'orange', NULL));

CREATE TABLE map (idx BIGINT, kv MAP(VARCHAR, BIGINT));
INSERT INTO map VALUES (1, MAP(['a', 'b', 'c'], [1, 2, 3])), (2, MAP(['d', 'e', 'f'], [4, 5, 6]));
