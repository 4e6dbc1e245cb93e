// `histogram(table, column)` and `histogram_values`, which are queries that depend on the column's type.

#include "base/error.h"
#include "binder/expression_binder.h"
#include "binder/named_arguments.h"
#include "binder/table_functions.h"
#include "syntax/parser.h"
#include "syntax/printer.h"
#include "types/value_text.h"

namespace thresher {

namespace {

/// The aggregate of `x` that gives the list of bins.
std::string bins_by(const std::string& technique, const LogicalType& type, int64_t count) {
  if (technique == "sample") return fmt::format("approx_top_k(x, {})", count);
  if (technique == "equi-height")
    return fmt::format("quantile_disc(x, [i / {0} FOR i IN generate_series(1, {0})])", count);
  if (technique != "equi-width" && technique != "equi-width-nice")
    fail(ErrorKind::Binder, "The technique is auto, sample, equi-height, equi-width or equi-width-nice");
  if (!type.is_numeric())
    fail(ErrorKind::NotImplemented,
         "Not supported: bins of one width for {}. Pass technique := 'equi-height'", type.to_string());
  return fmt::format("equi_width_bins(min(x), max(x), {}, {})", count, technique != "equi-width");
}

BoundQuery bind_histogram(const syntax::TableFunction& function, const Environment& environment) {
  constexpr int64_t kMostBins = 100'000;
  const syntax::Call& call = function.call;
  const std::vector<std::string> parameters = {"source", "col_name", "bin_count", "technique"};
  const std::vector<syntax::ExpressionPtr> given = match_arguments(call, parameters);
  if (!given[0] || !given[1])
    fail(ErrorKind::Binder, "{} takes a table and a column", signature_of(call, parameters));
  const auto option = [&](size_t index, Value usual) {
    return given[index] ? bind_constant(*given[index], "an option", environment) : std::move(usual);
  };
  const Value count = option(2, Value::integer(TypeId::BigInt, 10));
  if (count.is_null() || !count.type().is_integer() || count.as_integer() < 1 ||
      count.as_integer() > kMostBins)
    fail(ErrorKind::Binder, "bin_count is an integer from 1 to {}", kMostBins);
  std::string technique = value_text(option(3, Value::string("auto")));

  BoundQuery rows;
  environment.statement.expanding("call of", call.name, given[0]->offset, [&] {
    const auto bind = [&](const std::string& sql) {
      return bind_query(*syntax::parse_query(sql), environment);
    };
    const std::string values = fmt::format("SELECT {} AS x FROM query_table({})", syntax::to_sql(*given[1]),
                                           syntax::to_sql(*given[0]));
    const LogicalType type = bind(values).columns[0].type;
    const bool is_moment =
        type.id() == TypeId::Date || type.id() == TypeId::Timestamp || type.id() == TypeId::TimestampTz;
    if (technique == "auto") technique = type.is_numeric() || is_moment ? "equi-width-nice" : "sample";
    const bool is_exact = technique == "sample";
    // The aggregate `histogram` takes only constant bins, so a join finds each value's bin.
    std::string counts = fmt::format(
        "WITH v AS (FROM ({}) WHERE x IS NOT NULL), b AS (SELECT DISTINCT unnest({}) AS bin FROM v) "
        "(SELECT bin, coalesce(n, 0)::UBIGINT AS count FROM b LEFT JOIN "
        "(SELECT bin, count(*) AS n FROM v {} bin GROUP BY bin) USING (bin) ORDER BY bin)",
        values, bins_by(technique, type, static_cast<int64_t>(count.as_integer())),
        is_exact ? "JOIN b ON x =" : "ASOF JOIN b ON x <=");
    if (is_exact) {
      counts +=
          " UNION ALL SELECT unnest(map_keys(h)), unnest(map_values(h)) FROM "
          "(SELECT histogram_exact(x, []) AS h FROM v ANTI JOIN b ON x = bin)";
    }
    rows = bind(
        call.name == "histogram_values"
            ? counts
            : fmt::format("SELECT if(is_histogram_other_bin(bin), '(other values)', {}bin::VARCHAR) AS bin, "
                          "count, bar(count, 0, max(count) OVER ()) AS bar FROM ({})",
                          is_exact ? "" : "concat(lag(bin) OVER () || ' < ', 'x <= ') || ", counts));
  });
  return rows;
}

}  // namespace

TableFunction histogram_function() { return {{"histogram", "histogram_values"}, bind_histogram}; }

}  // namespace thresher
