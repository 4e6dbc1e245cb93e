#include "syntax/parser.h"

#include <gtest/gtest.h>

#include <random>

#include "base/error.h"
#include "syntax/lexer.h"
#include "syntax/nesting.h"
#include "syntax/printer.h"

namespace thresher::syntax {
namespace {

std::string reprint(const std::string& sql) { return to_sql(*std::get<QueryPtr>(parse(sql).at(0).node)); }
std::string reprint_expression(const std::string& sql) { return reprint("SELECT " + sql).substr(7); }

Error error_of(const std::string& sql) {
  try {
    parse(sql);
  } catch (const Error& error) {
    return error;
  }
  ADD_FAILURE() << "parsed: " << sql.substr(0, 100);
  return {ErrorKind::Internal, ""};
}

std::string repeat(std::string_view text, size_t times) {
  std::string result;
  while (times--) result += text;
  return result;
}

TEST(Parser, OperatorsBindAsInDuckDb) {
  EXPECT_EQ(reprint_expression("1 + 2 * 3 - 4"), "((1 + (2 * 3)) - 4)");
  EXPECT_EQ(reprint_expression("-a ^ 2"), "((-(a)) ^ 2)");
  EXPECT_EQ(reprint_expression("-a::int"), "(-(CAST(a AS INTEGER)))");
  EXPECT_EQ(reprint_expression("a || b + c"), "(a || (b + c))");
  EXPECT_EQ(reprint_expression("NOT a = b IS NULL"), "(NOT ((a = b) IS NULL))");
  EXPECT_EQ(reprint_expression("a OR b AND c AND NOT d OR e"), "(a OR (b AND c AND (NOT d)) OR e)");
  EXPECT_EQ(reprint_expression("a BETWEEN 1 AND 2 + 3 AND b"), "((a BETWEEN 1 AND (2 + 3)) AND b)");
}

TEST(Parser, ParenthesesTellQueriesFromExpressionsAndJoins) {
  EXPECT_EQ(reprint_expression("((SELECT 1) + 2)"), "((SELECT 1) + 2)");
  EXPECT_EQ(reprint_expression("((SELECT 1) UNION (SELECT 2))"), "((SELECT 1) UNION (SELECT 2))");
  EXPECT_EQ(reprint_expression("a IN ((SELECT 1), 2)"), "(a IN ((SELECT 1), 2))");
  EXPECT_EQ(reprint("FROM ((SELECT 1) a JOIN b ON x)"),
            "SELECT * FROM ((SELECT 1) AS a INNER JOIN b ON (x))");
  EXPECT_EQ(reprint("FROM a JOIN b LEFT JOIN c ON x ON y"),
            "SELECT * FROM (a INNER JOIN (b LEFT JOIN c ON (x)) ON (y))");
}

TEST(Parser, IntersectBindsTighterThanUnion) {
  EXPECT_EQ(reprint("FROM a UNION FROM b INTERSECT FROM c LIMIT 1"),
            "(SELECT * FROM a) UNION ((SELECT * FROM b) INTERSECT (SELECT * FROM c)) LIMIT 1");
}

TEST(Parser, QuotingKeepsTextAsText) {
  EXPECT_EQ(reprint_expression(R"('it''s; -- /*' AS "a ""b""" /* x /* y */ */ -- z)"),
            R"('it''s; -- /*' AS "a ""b""")");
  EXPECT_EQ(reprint_expression(R"(E'\t\x41\'', $a$'$$a$)"), "'\tA''', '''$'");
}

TEST(Parser, ErrorsPointAtTheMistakeAndNameTheNearestKeyword) {
  const Error error = error_of("SELECT a FORM t");
  EXPECT_EQ(error.query_offset(), 14);
  EXPECT_NE(std::string(error.what()).find("Did you mean FROM"), std::string::npos);
  EXPECT_EQ(error_of("SELECT 'open").query_offset(), 7);
  EXPECT_EQ(error_of("SELECT '\xff'").kind(), ErrorKind::Parser);
  EXPECT_EQ(error_of("ALTER TABLE t ALTER c.field TYPE INT").kind(), ErrorKind::NotImplemented);
}

TEST(Parser, RefusesEveryKindOfDeepNesting) {
  constexpr size_t kDeep = 20 * kMaxNestingDepth;
  for (const std::string& sql : {
           "SELECT " + repeat("(", kDeep) + "1" + repeat(")", kDeep),
           "SELECT " + repeat("NOT ", kDeep) + "1",
           "SELECT 1" + repeat(" + 1", kDeep),
           "SELECT " + repeat("(", 100) + "1" + repeat(repeat("::int", 100) + ")", 100),
           repeat("SELECT (", kDeep),
           repeat("(", kDeep) + "SELECT 1",
           "FROM " + repeat("(", kDeep),
           "FROM t" + repeat(", t", kDeep),
           "FROM t" + repeat(" JOIN t", kDeep),
           "FROM t" + repeat(" JOIN t ON a", kDeep),
           "FROM t" + repeat(" EXCEPT FROM t", kDeep),
       }) {
    EXPECT_NE(std::string(error_of(sql).what()).find("nested"), std::string::npos) << sql.substr(0, 40);
  }
}

TEST(Parser, LongChainsAreNotDeep) {
  EXPECT_NO_THROW(parse("SELECT a" + repeat(" OR a = 1 AND b", 10 * kMaxNestingDepth)));
  EXPECT_NO_THROW(parse("SELECT 1" + repeat(" UNION ALL SELECT 1", 10 * kMaxNestingDepth)));
}

TEST(Parser, DamagedQueriesParseOrFailWithAPlace) {
  const std::string sql =
      "WITH c(x) AS (VALUES (1), (2)) SELECT DISTINCT t.*, CASE a WHEN 1 THEN -2.5e3 END, count(*) FILTER "
      "(WHERE b NOT LIKE 'x' ESCAPE '!'), substring(b FROM 1 FOR 2), INTERVAL '1' DAY FROM t ASOF LEFT JOIN "
      "range(3) r(i) USING (i), (FROM c) WHERE (a, b) IN (SELECT 1, 2) AND a::decimal(4, 1) > ALL (FROM c) "
      "GROUP BY 1 HAVING EXISTS (FROM c) UNION ALL FROM c ORDER BY 1 DESC NULLS FIRST LIMIT 1 OFFSET 2";
  const std::vector<Token> tokens = tokenize(sql);
  std::mt19937 random(1);
  for (int round = 0; round < 3000; ++round) {
    std::string damaged;
    for (const Token& token : tokens) {
      const bool is_replaced = random() % tokens.size() == 0;
      damaged.append(is_replaced ? tokens[random() % tokens.size()].source : token.source).append(" ");
    }
    std::string printed;
    try {
      printed = reprint(damaged);
    } catch (const Error& error) {
      EXPECT_LE(error.query_offset().value(), damaged.size());
      continue;
    }
    ASSERT_NO_THROW(parse(printed)) << printed;
  }
}

}  // namespace
}  // namespace thresher::syntax
