#include "catalog/stored_definition.h"

#include <gtest/gtest.h>

#include <random>

#include "syntax/parser.h"
#include "syntax/printer.h"
#include "thresher/error.h"

namespace thresher {
namespace {

/// Files hold these texts, so every later version must read them.
constexpr std::string_view kStoredDefinitions[] = {
    R"json({"kind":"schema","name":"Sales","comment":"a \"b\"\n"})json",
    (R"json({"kind":"table","name":"t","columns":[)json"
     R"json({"id":3,"name":"k","type":{"kind":"decimal","precision":20,"scale":0},"not_null":true,)json"
     R"json("default":"nextval('s')","comment":""},)json"
     R"json({"id":1,"name":"g","type":{"kind":"double"},"generated":"(k / 2)"}],"constraints":[)json"
     R"json({"kind":"primary_key","name":"a","columns":[3]},{"kind":"unique","name":"b","columns":[3]},)json"
     R"json({"kind":"check","name":"c","columns":[3],"condition":"(k > 0)"},)json"
     R"json({"kind":"foreign_key","name":"d","columns":[3],"referenced_table":"u","referenced_columns":[0]}],)json"
     R"json("indexes":[{"name":"i","unique":true,"keys":["k","abs(k)"],"comment":"x"}]})json"),
    (R"json({"kind":"view","name":"v","query":"FROM t -- all\nLIMIT 1","column_names":["a"],)json"
     R"json("column_comments":[{"column":"a","comment":"first"}]})json"),
    R"json({"kind":"macro","name":"m","text":"(a, b := 2) AS a + b"})json",
    R"json({"kind":"type","name":"mood","type":{"kind":"enum","labels":["sad","ok"]}})json",
    (R"json({"kind":"sequence","name":"s","id":18446744073709551615,"start":5,"increment":-2,)json"
     R"json("min":-9223372036854775808,"max":9,"cycle":true,"changes":2,"value":3,"used":true})json"),
};

TEST(StoredDefinition, ReadsAndWritesEveryKind) {
  for (const std::string_view text : kStoredDefinitions)
    EXPECT_EQ(write_definition(read_definition(text)), text);
}

TEST(StoredDefinition, KeepsTypesExactly) {
  std::vector<Field> members{{"", LogicalType::decimal(38, 38)},
                             {"wide", LogicalType::wide_decimal(76, 3)},
                             {"ns", LogicalType::duration(9)},
                             {"e", LogicalType::enumeration({"é", ""})}};
  for (auto id = TypeId::Null; id <= TypeId::Json; id = static_cast<TypeId>(static_cast<int>(id) + 1)) {
    if (id != TypeId::WideDecimal) members.push_back({std::to_string(members.size()), id});
  }
  const LogicalType extension =
      LogicalType(TypeId::Blob).with_arrow_form({"w:4", "x.y", {"\0\xff", 2}, true});
  const LogicalType type =
      LogicalType::structure({{"u", LogicalType::union_of(members).with_arrow_form({"+ud:0,1"})},
                              {"m", LogicalType::map(extension, LogicalType::list(TypeId::Date))
                                        .with_arrow_form({.has_sorted_keys = true})}});
  EXPECT_EQ(read_type(write_type(type)), type);
}

TEST(StoredDefinition, PrintsExpressionsThatParseBack) {
  const std::pair<const char*, const char*> cases[] = {
      {"CASE random() WHEN 1 THEN 2 END", "CASE random() WHEN (1) THEN (2) ELSE NULL END"},
      {"(-1).abs()", "(-1).abs()"},
      {"l[1:-:2]", "l[1:-:2]"},
      {"[\"a b\" + 1 FOR \"a b\" IN l]", "list_apply(l, lambda \"a b\": (\"a b\" + 1))"},
      {"x::\"my type\"[]", "CAST(x AS \"my type\"[])"},
      {"{'try': 'it''s'}", "struct_pack(try := 'it''s')"}};
  for (const auto& [written, expected] : cases) {
    EXPECT_EQ(syntax::to_exact_sql(*syntax::parse_expression(written)), expected);
    EXPECT_EQ(syntax::to_exact_sql(*syntax::parse_expression(expected)), expected);
  }
}

TEST(StoredDefinition, RefusesWhatItDoesNotKnow) {
  for (const char* text :
       {"", "[]", R"({"kind":"trigger","name":"a"})", R"({"kind":"schema","name":"a","owner":"b"})",
        R"({"kind":"table","name":"a"})", R"({"kind":"macro","name":"a","text":"() AS 1; DROP TABLE t"})",
        R"({"kind":"type","name":"a","type":{"kind":"map","children":[]}})"})
    EXPECT_THROW(read_definition(text), Error) << text;
  EXPECT_THROW(write_definition({"frame", RegisteredEntry{}}), Error);
}

TEST(StoredDefinition, SurvivesDamage) {
  std::mt19937 random(1);
  for (int round = 0; round < 20'000; ++round) {
    std::string text(kStoredDefinitions[round % std::size(kStoredDefinitions)]);
    text[random() % text.size()] =
        round % 5 == 0 ? static_cast<char>(random()) : text[random() % text.size()];
    try {
      read_definition(text);
    } catch (const Error& error) {
      ASSERT_EQ(error.kind(), ErrorKind::IO) << text;
    }
  }
}

}  // namespace
}  // namespace thresher
