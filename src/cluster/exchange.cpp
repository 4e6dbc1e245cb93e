#include "cluster/exchange.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>

#include "base/error.h"
#include "base/memory_size.h"
#include "cluster/chunk.h"
#include "cluster/stage.h"
#include "kernels/column_builder.h"
#include "kernels/take.h"

namespace thresher {

namespace {

/// The most outputs of a task, so that a stage's objects grow with its tasks alone. More buckets take more
/// stages.
constexpr size_t kMostOutputs = 128;
constexpr size_t kMostBuckets = size_t{1} << 20;

std::vector<PlanColumn> wanted_columns(const Fragment& fragment, const ColumnSet& wanted) {
  std::vector<PlanColumn> columns = fragment.plan->output();
  std::erase_if(columns, [&](const PlanColumn& column) { return !wanted.contains(column.id); });
  return columns;
}

size_t place_of(const std::vector<PlanColumn>& columns, const ExprPtr& column) {
  return std::ranges::find(columns, column->column, &PlanColumn::id) - columns.begin();
}

std::string routing_text(const Routing& routing, const std::vector<PlanColumn>& columns) {
  if (routing.output_count() == 1) return "gathered";
  std::vector<std::string> names;
  for (const SortKey& key : routing.keys) names.push_back(columns[key.channel].name);
  return fmt::format("{} partitions by {} of {}{}", routing.count,
                     routing.kind == Routing::Kind::Hash ? "hash" : "range", fmt::join(names, ", "),
                     routing.sets_nulls_apart ? ", and one of NULLs" : "");
}

using Buckets = std::vector<std::vector<Dataset::Piece>>;

/// Runs the tasks, and adds their outputs to `buckets`, which are those of `routing`.
DatasetPtr collect(Coordinator& coordinator, Stage& stage, const Routing& routing, Buckets buckets,
                   std::optional<uint64_t> limit = std::nullopt) {
  uint64_t rows = 0;
  for (size_t task = 0; task < stage.tasks().size() && rows < limit.value_or(UINT64_MAX); ++task) {
    // Under a limit the first task may be enough, and each that is not makes that less likely of the next.
    limit ? stage.start_before(2 * task + 1) : stage.start_ahead_of(task);
    const std::vector<TaskReport::Output>& sizes = stage.await(task).outputs;
    std::vector<ObjectPtr> outputs = stage.take_outputs(task);
    for (size_t i = 0; i < outputs.size(); ++i) {
      if (sizes[i].rows > 0)
        buckets[stage.tasks()[task].routing.first + i].push_back(
            {std::move(outputs[i]), sizes[i].rows, sizes[i].bytes});
      rows += sizes[i].rows;
    }
  }
  Dataset dataset{
      fmt::format("stage {}", stage.number() + 1), stage.number(), stage.columns(), routing, {}, {0}};
  for (std::vector<Dataset::Piece>& bucket : buckets) {
    std::ranges::move(bucket, std::back_inserter(dataset.pieces));
    dataset.starts.push_back(dataset.pieces.size());
  }
  if (!coordinator.is_dry())
    coordinator.log.note(stage.number(), fmt::format("objects: {}, of {}", dataset.pieces.size(),
                                                     memory_size_text(dataset.bytes())));
  coordinator.expect_work(static_cast<double>(rows));
  return std::make_shared<const Dataset>(std::move(dataset));
}

DatasetPtr route(Coordinator& coordinator, Fragment fragment, std::vector<PlanColumn> columns,
                 const Routing& routing, std::optional<uint64_t> limit = std::nullopt) {
  Stage stage(coordinator, std::move(fragment), std::move(columns));
  std::vector<Stage::Task> tasks = stage.divide();
  for (Stage::Task& task : tasks) task.routing = routing;
  stage.assign(std::move(tasks), routing_text(routing, stage.columns()));
  return collect(coordinator, stage, routing, Buckets(routing.output_count()), limit);
}

/// Gives a routing by range its splitters.
using SplitterMaker = std::function<std::string(const Routing&)>;

/// Each task reads from one bucket, and writes the `factor` buckets that take its place.
DatasetPtr split_buckets(Coordinator& coordinator, const DatasetPtr& rows, size_t factor,
                         const SplitterMaker& splitters) {
  Routing whole = rows->routing;
  whole.width = whole.count *= factor;
  Stage stage(coordinator, Fragment::of_pieces(rows), rows->columns);
  std::vector<Stage::Task> tasks;
  for (size_t bucket = 0; bucket < rows->routing.count; ++bucket) {
    const auto units = std::span(stage.fragment().units)
                           .subspan(rows->starts[bucket], rows->starts[bucket + 1] - rows->starts[bucket]);
    if (units.empty()) continue;
    Routing part{whole.kind, whole.keys, factor, bucket * factor, whole.count};
    if (splitters) part.splitters = splitters(part);
    for (Stage::Task& task :
         stage.divide(units, (stage.slots() * units.size() - 1) / rows->pieces.size() + 1)) {
      task.routing = part;
      tasks.push_back(std::move(task));
    }
  }
  stage.assign(std::move(tasks), routing_text(whole, rows->columns));
  Buckets buckets(whole.output_count());
  if (whole.sets_nulls_apart)
    buckets.back().assign(rows->pieces.begin() + static_cast<ptrdiff_t>(rows->starts[rows->routing.count]),
                          rows->pieces.end());
  return collect(coordinator, stage, whole, std::move(buckets));
}

DatasetPtr split_until(Coordinator& coordinator, DatasetPtr rows, size_t count,
                       const SplitterMaker& splitters) {
  while (rows->routing.count < count)
    rows = split_buckets(coordinator, rows, std::min(count / rows->routing.count, kMostOutputs), splitters);
  return rows;
}

/// The keys of about `size` random rows, in order.
RowSet sorted_sample(Coordinator& coordinator, const DatasetPtr& rows, std::vector<SortKey> keys,
                     size_t size) {
  std::vector<PlanColumn> columns;
  std::vector<Field> fields;
  std::vector<ColumnBuilder> builders;
  for (SortKey& key : keys) {
    const PlanColumn& column = columns.emplace_back(rows->columns[std::exchange(key.channel, fields.size())]);
    fields.push_back({column.name, column.type});
    builders.emplace_back(column.type);
  }
  Fragment fragment = Fragment::of_pieces(rows);
  const Value share =
      Value::floating(TypeId::Double, static_cast<double>(size) / static_cast<double>(rows->rows()));
  fragment.plan =
      make_filter(std::move(fragment.plan),
                  {make_compare(Comparison::Less, make_call("random", {}), make_constant(share))});
  fragment.plan->estimated_rows = static_cast<double>(size);
  fragment.notes.emplace_back("a sample, from which the driver chooses ranges");
  const DatasetPtr sample = route(coordinator, std::move(fragment), columns, {});
  if (coordinator.is_dry()) return {};

  for (const Dataset::Piece& piece : sample->pieces) {
    const Block block = coordinator.fetch(piece.object);
    for (std::string_view rest = block.bytes; !rest.empty(); rest.remove_prefix(Chunk(rest).size())) {
      const Batch batch = Chunk(rest).read_all(fields, Buffer::keeping(block.owner));
      for (size_t i = 0; i < builders.size(); ++i) builders[i].append_all(batch.columns[i], batch.row_count);
    }
  }
  RowSet unsorted{.row_count = builders[0].size()};
  if (unsorted.row_count == 0) return {};
  for (ColumnBuilder& builder : builders) unsorted.columns.push_back(builder.finish());
  const RowOrder order(unsorted.columns, keys, unsorted.row_count);
  const Array<SortEntry> entries(unsorted.row_count);
  for (size_t first = 0; first < entries.size(); first += kBatchCapacity)
    order.encode(first, std::min(kBatchCapacity, entries.size() - first), &entries[first]);
  order.sort({entries.data(), entries.size()});
  const Array<uint32_t> places(entries.size());
  for (uint32_t place = 0; place < places.size(); ++place) places[row_of(entries[place])] = place;
  for (Vector& column : unsorted.columns) column = permuted(column, places.data());
  return unsorted;
}

}  // namespace

DatasetPtr gather(Coordinator& coordinator, Fragment fragment, const ColumnSet& wanted,
                  std::optional<uint64_t> limit) {
  std::vector<PlanColumn> columns = wanted_columns(fragment, wanted);
  return route(coordinator, std::move(fragment), std::move(columns), {}, limit);
}

DatasetPtr shuffle(Coordinator& coordinator, Fragment fragment, ColumnSet wanted, const ExprList& keys,
                   size_t count, bool sets_nulls_apart) {
  for (const ExprPtr& key : keys) wanted.insert(key->column);
  std::vector<PlanColumn> columns = wanted_columns(fragment, wanted);
  count = std::min(count, kMostOutputs);
  Routing routing{.width = count, .count = count, .sets_nulls_apart = sets_nulls_apart};
  for (const ExprPtr& key : keys) routing.keys.push_back({place_of(columns, key)});
  return route(coordinator, std::move(fragment), std::move(columns), routing);
}

DatasetPtr refine(Coordinator& coordinator, DatasetPtr rows, size_t count) {
  return split_until(coordinator, std::move(rows), count, nullptr);
}

DatasetPtr divide_by_range(Coordinator& coordinator, const DatasetPtr& rows,
                           const std::vector<SortNode::Key>& keys) {
  // Ranges then differ by about a tenth.
  constexpr size_t kSamplesPerRange = 128;
  constexpr size_t kMostSamples = size_t{1} << 22;
  const auto ranged = std::make_shared<Dataset>(*rows);
  ranged->routing = {Routing::Kind::Range};
  for (const SortNode::Key& key : keys)
    ranged->routing.keys.push_back({place_of(rows->columns, key.expr), key.descending, key.nulls_first});
  const size_t count = bucket_count(coordinator, static_cast<double>(rows->bytes()));
  const RowSet sample = sorted_sample(coordinator, rows, ranged->routing.keys,
                                      std::min(count * kSamplesPerRange, kMostSamples));
  return split_until(coordinator, ranged, count, [&](const Routing& part) -> std::string {
    if (sample.row_count == 0) return {};
    std::vector<uint32_t> places;
    for (size_t bucket = part.first + 1; bucket < part.first + part.width; ++bucket)
      places.push_back(static_cast<uint32_t>(bucket * sample.row_count / part.count));
    Batch splitters{.row_count = places.size()};
    for (const Vector& column : sample.columns)
      take(column, places.data(), places.size(), splitters.columns.emplace_back());
    Array<char> bytes;
    Chunk::write(splitters, bytes);
    return {bytes.data(), bytes.size()};
  });
}

size_t bucket_count(const Coordinator& coordinator, double bytes) {
  const double by_size = std::min(bytes / static_cast<double>(coordinator.options().task_bytes),
                                  static_cast<double>(kMostBuckets));
  return std::bit_ceil(std::max(2 * coordinator.size_tasks().slots, static_cast<size_t>(by_size)));
}

size_t bucket_count(const Coordinator& coordinator, const Fragment& fragment, const ColumnSet& wanted) {
  // Few, but enough that an estimate which is somewhat low needs no refining.
  constexpr size_t kBucketsOfLittle = 4;
  const double estimate = fragment.plan->estimated_rows;
  const double rows = estimate < 0 ? fragment.rows() : std::min(estimate, fragment.rows());
  const double worthwhile = std::clamp(2 * rows / static_cast<double>(coordinator.options().task_rows),
                                       double{kBucketsOfLittle}, double{kMostBuckets});
  return std::min(bucket_count(coordinator, rows * estimated_row_bytes(wanted_columns(fragment, wanted))),
                  std::bit_ceil(static_cast<size_t>(worthwhile)));
}

size_t measured_bucket_count(const Coordinator& coordinator, size_t count, uint64_t rows, uint64_t bytes) {
  // Refining moves every row once more, which only buckets that are too large, or far too few, make up for.
  constexpr size_t kTasksWorthOfRows = 64;
  const size_t wanted = bucket_count(coordinator, static_cast<double>(bytes));
  const bool is_too_large = bytes / count > 2 * coordinator.options().task_bytes;
  const bool is_too_few =
      8 * count <= wanted && rows / count / kTasksWorthOfRows > coordinator.options().task_rows;
  return is_too_large || is_too_few ? std::max(count, wanted) : count;
}

}  // namespace thresher
