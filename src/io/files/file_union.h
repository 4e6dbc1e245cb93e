#pragma once

#include <atomic>
#include <variant>

#include "io/table_source.h"

namespace thresher {

/// One file of a table.
struct UnionMember {
  TableSourcePtr source;
  /// For each field of the table: its place in the source, or else a value for all the rows.
  std::vector<std::variant<size_t, Value>> columns;
  /// The source's morsels that count, in order, if not all do.
  std::optional<std::vector<size_t>> morsels;
};

/// The rows of each member in turn, converted to the types of `fields`.
class FileUnion : public TableSource {
 public:
  FileUnion(std::string name, std::vector<Field> fields, std::vector<UnionMember> members);

  std::string name() const override { return name_; }
  const std::vector<Field>& fields() const override { return fields_; }
  size_t morsel_count() const override { return morsels_.size(); }
  uint64_t morsel_rows(size_t morsel) const override;
  ColumnStatistics statistics(size_t morsel, size_t column) const override;
  std::unique_ptr<MorselReader> make_reader(std::span<const size_t> columns) const override;
  bool is_remote() const override;
  Download download(size_t morsel, std::span<const size_t> columns) const override;

  /// Whether every morsel has been read to its end.
  bool is_read() const { return ended_morsels_ >= morsels_.size(); }

 protected:
  /// The member that a morsel is of, and its place in that member's source.
  std::pair<size_t, size_t> locate(size_t morsel) const {
    return {morsels_[morsel].member - members_.data(), morsels_[morsel].morsel};
  }

 private:
  class Reader;
  struct Place {
    const UnionMember* member;
    size_t morsel;
  };

  std::string name_;
  std::vector<Field> fields_;
  std::vector<UnionMember> members_;
  std::vector<Place> morsels_;
  mutable std::atomic<size_t> ended_morsels_{0};
};

}  // namespace thresher
