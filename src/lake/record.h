#pragma once

#include <functional>

#include "functions/json/document.h"
#include "scan/table.h"

namespace thresher::lake {

/// A value of a table's metadata, which comes as JSON, Parquet or Avro. It is null if it is absent. Asking
/// for what it is not raises `Corruption`. It refers to its document or its vectors.
class Record {
 public:
  enum class Shape : uint8_t { Scalar, Items, Members };

  Record() = default;
  explicit Record(Json json) : json_(json.is_null() ? std::nullopt : std::optional(json)) {}
  Record(const Vector& vector, size_t row) : vector_(vector.is_null(row) ? nullptr : &vector), row_(row) {}

  /// Whether it is not null.
  explicit operator bool() const { return json_ || vector_ != nullptr; }
  bool is_object() const { return json_ && json_->is_object(); }
  Shape shape() const;

  /// A field of a struct, or a member of an object or a map.
  Record operator[](std::string_view name) const;
  /// The same, but it must not be null.
  Record at(std::string_view name) const;
  /// Visits the items of a list, the members of an object or a map, or the fields of a struct.
  void for_each(const std::function<void(std::string_view key, Record value)>& visit) const;
  std::vector<Record> items() const;

  /// A string, or any scalar of JSON as it is written. Empty if it is null.
  std::string_view text() const;
  int64_t integer() const;
  std::optional<int64_t> maybe_integer() const { return *this ? std::optional(integer()) : std::nullopt; }
  /// For one that comes from JSON.
  std::string json() const;
  /// For a scalar. One of JSON that is no string has the type JSON.
  Value boxed() const;

 private:
  std::optional<Json> json_;
  const Vector* vector_ = nullptr;
  size_t row_ = 0;
};

/// Parses JSON. The result lasts until the reader's next use.
Record parse_record(JsonReader& reader, std::string_view text);

using VisitRecord = std::function<void(Record)>;
/// Visits some records, which it owns. Any thread may call it.
using RecordBatch = std::function<void(const VisitRecord&)>;

/// Reads each row of a table as a struct of those of these columns that it has, or of all if none is named.
class RowReader {
 public:
  RowReader(const Table& table, std::initializer_list<std::string_view> columns);

  /// Gives an empty function after the last batch.
  RecordBatch next();

 private:
  /// Finds the next range of rows, if there is one.
  bool advance();

  LogicalType type_;
  ScanPlanPtr source_;
  std::unique_ptr<MorselReader> reader_;
  size_t opened_morsels_ = 0;
  RowRange unread_{};
};

/// Visits all the rows of a `RowReader`.
void for_each_row(const Table& table, std::initializer_list<std::string_view> columns,
                  const VisitRecord& visit);

}  // namespace thresher::lake
