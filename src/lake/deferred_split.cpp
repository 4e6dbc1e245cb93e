#include "lake/deferred_split.h"

#include <mutex>

#include "lake/data_file_split.h"

namespace thresher::lake {

namespace {

class DeferredFile final : public MorselSource {
 public:
  DeferredFile(DataFile file, std::shared_ptr<const DeferredScan> scan)
      : file_(std::move(file)), scan_(std::move(scan)) {}

  size_t morsel_count() const override { return 1; }
  uint64_t morsel_rows(size_t /*morsel*/) const override { return file_.row_count.value_or(1); }
  ColumnStatistics statistics(size_t morsel, size_t column) const override {
    if (const auto found = file_.constants.find(column); found != file_.constants.end())
      return {found->second, found->second, found->second.is_null() ? morsel_rows(morsel) : 0};
    const auto found = file_.statistics.find(column);
    return found != file_.statistics.end() ? found->second : ColumnStatistics();
  }
  std::unique_ptr<MorselReader> make_reader(std::span<const size_t> columns) const override {
    return std::make_unique<Reader>(*this, columns);
  }

  bool is_remote() const override { return !scheme_of(file_.path).empty(); }
  Download download(size_t /*morsel*/, std::span<const size_t> columns) const override {
    if (!is_remote()) return {};
    return {file_.size, [this, wanted = std::vector(columns.begin(), columns.end())] {
              const ScanPlanPtr groups = open();
              auto held = std::make_shared<std::vector<std::shared_ptr<const void>>>(1, groups);
              for (size_t group = 0; group < groups->morsel_count(); ++group) {
                const Download part =
                    may_match(*groups, group) ? groups->download(group, wanted) : Download();
                if (part.run) held->push_back(part.run());
              }
              return held;
            }};
  }

 private:
  /// Gives the row groups one after another as ranges of the one morsel.
  class Reader final : public MorselReader {
   public:
    Reader(const DeferredFile& source, std::span<const size_t> columns)
        : source_(source), columns_(columns.begin(), columns.end()) {}

    void open(size_t /*morsel*/) override {
      reader_ = nullptr;
      groups_ = source_.open();
      reader_ = groups_->make_reader(columns_);
      deleted_.clear();
      for (size_t group = 0, first = 0; source_.file_.deletion_vector && group < groups_->morsel_count();
           first += groups_->morsel_rows(group++)) {
        reader_->open(group);
        for (const uint32_t row : reader_->deleted_rows())
          deleted_.push_back(static_cast<uint32_t>(first + row));
      }
      next_group_ = begin_ = end_ = 0;
      is_in_group_ = false;
    }

    std::optional<RowRange> next_range(uint64_t done, uint64_t /*expected*/) override {
      while (true) {
        if (const auto range = is_in_group_
                                   ? reader_->next_range(std::max(done, begin_) - begin_, end_ - begin_)
                                   : std::nullopt)
          return RowRange{begin_ + range->begin, begin_ + range->end};
        if (next_group_ == groups_->morsel_count()) return std::nullopt;
        begin_ = std::exchange(end_, end_ + groups_->morsel_rows(next_group_));
        is_in_group_ = source_.may_match(*groups_, next_group_);
        if (is_in_group_) reader_->open(next_group_);
        ++next_group_;
      }
    }

    std::span<const uint32_t> deleted_rows() const override { return {deleted_.data(), deleted_.size()}; }
    void read(size_t slot, uint64_t first_row, size_t count, Rows wanted, Vector& out) override {
      reader_->read(slot, first_row - begin_, count, wanted, out);
    }

   private:
    const DeferredFile& source_;
    const std::vector<size_t> columns_;
    ScanPlanPtr groups_;
    std::unique_ptr<MorselReader> reader_;
    Array<uint32_t> deleted_;
    size_t next_group_ = 0;
    /// The rows of the row group before that.
    uint64_t begin_ = 0, end_ = 0;
    bool is_in_group_ = false;
  };

  bool may_match(const ScanPlan& groups, size_t group) const {
    return FileFilter(scan_->needs, scan_->fields.size())
        .may_match(groups.morsel_rows(group), [&](size_t field) { return groups.statistics(group, field); });
  }

  /// It stays open for as long as a download or a reader holds it.
  ScanPlanPtr open() const {
    const std::lock_guard lock(mutex_);
    if (ScanPlanPtr opened = groups_.lock()) return opened;
    FileHistory history;
    history.cache = scan_->cache;
    history.statement_count = scan_->statement_number - 1;
    RejectedRecords none;
    FileAccess access({}, history, none, scan_->stores);
    Split split = naming_table(
        scan_->path, [&] { return open_data_file(file_, {}, scan_->fields, scan_->needs, access); });
    const auto opened = std::make_shared<const ScanPlan>(scan_->path, plain_fields(scan_->fields),
                                                         std::vector{std::move(split)});
    if (opened->row_count() != static_cast<double>(morsel_rows(0)))
      fail(ErrorKind::IO, "Cannot read '{}': it does not have the rows that its table states", file_.path);
    groups_ = opened;
    return opened;
  }

  const DataFile file_;
  const std::shared_ptr<const DeferredScan> scan_;
  mutable std::mutex mutex_;
  mutable std::weak_ptr<const ScanPlan> groups_;
};

}  // namespace

DeferredScan::DeferredScan(std::string table_path, std::span<const LakeField> table_fields,
                           ScanNeeds scan_needs, FileAccess& access)
    : path(std::move(table_path)),
      fields(table_fields.begin(), table_fields.end()),
      needs(std::move(scan_needs)),
      stores(access.shared_stores()),
      cache(access.history().cache),
      statement_number(access.statement_number()) {}

bool can_defer(const DataFile& file) {
  constexpr uint64_t kLargestFile = 64 << 20;
  return file.size <= kLargestFile && file.row_count > 0 && file.row_count <= UINT32_MAX &&
         file.position_deletes.empty();
}

Split defer_data_file(DataFile file, std::shared_ptr<const DeferredScan> scan) {
  std::string path = file.path;
  return {std::move(path), std::make_shared<DeferredFile>(std::move(file), std::move(scan))};
}

}  // namespace thresher::lake
