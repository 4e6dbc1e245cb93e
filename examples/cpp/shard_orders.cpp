// Splits orders into shards by a struct key, and shows that no customer is in two of them.

#include <thresher/connection.h>
#include <thresher/partitioning.h>

#include <cstdint>
#include <iostream>

namespace {

/// The answer to a query that gives one BIGINT.
int64_t count(thresher::Connection& connection, std::string_view sql) {
  const thresher::Owned<ArrowArray> rows = connection.execute(sql).next().value();
  const ArrowArray& column = *rows.children[0];
  return static_cast<const int64_t*>(column.buffers[1])[column.offset];
}

bool shards_are_disjoint() {
  thresher::Connection connection;
  connection.execute(R"(
      CREATE TABLE orders AS
      SELECT i AS id, {'region': 'region ' || (i % 7), 'number': i % 1000} AS customer FROM range(100000) t(i))");

  auto orders = connection.execute("FROM orders").to_stream();
  int64_t customers = 0;
  for (thresher::Result& shard : thresher::partition(orders, {"customer"}, 4)) {
    auto rows = std::move(shard).to_stream();
    connection.register_stream("shard", rows);
    const int64_t in_shard = count(connection, "SELECT count(DISTINCT customer) FROM shard");
    std::cout << "A shard has " << count(connection, "SELECT count(*) FROM shard") << " orders of "
              << in_shard << " customers\n";
    customers += in_shard;
  }
  return customers == count(connection, "SELECT count(DISTINCT customer) FROM orders");
}

}  // namespace

int main() {
  try {
    const bool are_disjoint = shards_are_disjoint();
    std::cout << (are_disjoint ? "Each customer is in one shard\n" : "A customer is in several shards\n");
    return are_disjoint ? 0 : 1;
  } catch (const thresher::Error& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
