#include "cluster/block_sink.h"

#include <cstring>
#include <ranges>

#include "base/memory_budget.h"
#include "cluster/chunk.h"
#include "exec/query_context.h"
#include "kernels/hash.h"
#include "kernels/repartitioner.h"
#include "kernels/take.h"

namespace thresher {

namespace {

/// Not the seed of `partition`, or data that a user has partitioned would fall into few buckets.
constexpr uint64_t kShuffleSeed = 0x5bd1e995;

}  // namespace

class BlockSink::State final : public SinkState {
 public:
  /// The bytes of a chunk, as a column.
  struct Stored {
    /// The first of the consecutive morsels that its rows are from.
    uint64_t run;
    size_t rows;
    PagePtr bytes;
  };

  explicit State(const BlockSink& sink)
      : chunks(sink.routing_.output_count()),
        sink_(sink),
        repartitioner_({}, chunks.size(), stable_hasher(), 0,
                       [this](size_t output, const Batch& batch) { store(output, batch); }) {}

  void consume(Batch&& batch, uint64_t sequence) override {
    enter(sequence);
    if (chunks.size() == 1) return store(0, materialize(std::move(batch)));
    if (sink_.routing_.kind == Routing::Kind::Range) batch = materialize(std::move(batch));
    sink_.find_targets(batch, targets_.data());
    repartitioner_.route(batch, targets_.data());
  }

  void end_morsel(uint64_t sequence) override { enter(sequence); }
  void flush() { repartitioner_.flush(); }

  /// For each output.
  std::vector<std::vector<Stored>> chunks;

 private:
  void enter(uint64_t sequence) {
    if (sequence > sequence_ + 1 || !has_begun_) {
      flush();
      run_ = sequence;
    }
    has_begun_ = true;
    sequence_ = sequence;
  }

  void store(size_t output, const Batch& batch) {
    scratch_.clear();
    Chunk::write(batch, scratch_);
    Vector bytes;
    std::memcpy(bytes.reset(TypeId::UTinyInt, scratch_.size()), scratch_.data(), scratch_.size());
    chunks[output].push_back(
        {run_, batch.row_count, Page::make(RowSet{{std::move(bytes)}, scratch_.size()})});
  }

  const BlockSink& sink_;
  Repartitioner repartitioner_;
  Array<uint64_t> targets_{kBatchCapacity};
  Array<char> scratch_;
  bool has_begun_ = false;
  uint64_t run_ = 0;
  uint64_t sequence_ = 0;
};

BlockSink::BlockSink(Routing routing, const std::vector<LogicalType>& types) : routing_(std::move(routing)) {
  std::vector<Field> key_fields;
  for (const SortKey& key : routing_.keys) {
    key_channels_.push_back(key.channel);
    key_fields.push_back({"", types[key.channel]});
  }
  if (!routing_.splitters.empty())
    splitters_ = Chunk(routing_.splitters).read_all(key_fields, Buffer::keeping(nullptr));
}

std::unique_ptr<SinkState> BlockSink::make_state() { return std::make_unique<State>(*this); }

void BlockSink::find_targets(const Batch& batch, uint64_t* targets) const {
  const Rows rows = batch.rows();
  if (routing_.kind == Routing::Kind::Range) {
    for (const uint32_t row : rows) targets[row] = range_of(batch, row);
    return;
  }
  hash_keys(stable_hasher(), kShuffleSeed, batch.columns, key_channels_, rows, targets);
  const size_t count = routing_.count;
  const size_t first = routing_.first;
  for (size_t i = 0; i < rows.count; ++i) targets[i] = Repartitioner::partition_of(targets[i], count) - first;
  if (!routing_.sets_nulls_apart) return;
  for (size_t i = 0; i < rows.count; ++i) {
    if (batch.columns[key_channels_[0]].is_null(rows[i])) targets[i] = routing_.width;
  }
}

size_t BlockSink::range_of(const Batch& batch, size_t row) const {
  const auto is_reached = [&](uint32_t splitter) {
    for (size_t i = 0; i < routing_.keys.size(); ++i) {
      const SortKey& key = routing_.keys[i];
      if (const int order =
              compare_by_key(key, batch.columns[key.channel], row, splitters_.columns[i], splitter))
        return order > 0;
    }
    return true;
  };
  const Rows all = Rows::all(splitters_.row_count);
  return std::partition_point(all.begin(), all.end(), is_reached) - all.begin();
}

Job BlockSink::finish(QueryContext& context, SinkStates states) {
  for (const auto& state : states) static_cast<State&>(*state).flush();
  outputs.resize(routing_.output_count());
  co_await context.for_each(outputs.size(), [&](size_t output) {
    // A run's chunks lie in one state, in their order.
    std::vector<std::pair<uint64_t, State::Stored*>> chunks;
    size_t size = 0;
    for (const auto& state : states) {
      for (State::Stored& chunk : static_cast<State&>(*state).chunks[output]) {
        chunks.emplace_back(chunk.run, &chunk);
        size += chunk.bytes->row_count();
        outputs[output].rows += chunk.rows;
      }
    }
    std::ranges::sort(chunks);
    const MemoryBudget::Scope uncharged(nullptr);
    const auto whole = std::make_shared<const Buffer>(size);
    char* next = whole->data<char>();
    for (const auto& [run, chunk] : chunks) {
      const RowSet bytes = std::exchange(chunk->bytes, nullptr)->read();
      std::memcpy(std::exchange(next, next + bytes.row_count), bytes.columns[0].values(), bytes.row_count);
    }
    outputs[output].block = {{whole->data<char>(), size}, whole};
  });
}

}  // namespace thresher
