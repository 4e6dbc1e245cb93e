#pragma once

#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "types/logical_type.h"

namespace thresher {

class FileEncoder;
class FormatReader;
class NamedOptions;
struct ReadOptions;
struct WriteOptions;

/// All that the rest of the engine knows about one format of files. Listing, globs, partitions, stores,
/// clusters and atomic writes are the same for every format. The formats are listed in file_format.cpp.
struct FileFormat {
  std::string_view name;
  /// In lower case, with their dots. Without the dot, each is a FORMAT of COPY. Written files get the first.
  std::vector<std::string_view> extensions;
  /// The table functions that read it.
  std::vector<std::string_view> read_functions;
  /// Text may be compressed or transcoded as a whole, and takes `dateformat` and `timestampformat`.
  bool is_text = false;
  /// Whether opening a file tells exactly how many rows it has.
  bool states_row_count = false;
  /// Whether a file that starts with these bytes has this format. Asked if its extension is unknown.
  bool (*recognizes)(std::string_view head) = nullptr;

  /// Takes the options that one of the `read_functions` has besides those of every format. May be null.
  void (*take_read_options)(std::string_view function, NamedOptions& given, ReadOptions& options) = nullptr;
  /// Makes a reader that has yet to infer its columns or to be deserialized.
  std::unique_ptr<FormatReader> (*make_reader)() = nullptr;

  /// The type that a column is cast to before it is written. Null if that is its own.
  LogicalType (*written_type)(const LogicalType& type) = nullptr;
  /// Whether COPY takes SHREDDING.
  bool shreds_variants = false;
  /// Takes the options of COPY besides those of every format, once the fields are set. May be null.
  void (*take_write_options)(NamedOptions& given, WriteOptions& options) = nullptr;
  /// The options outlive the encoder. Null for a format that can only be read.
  std::unique_ptr<FileEncoder> (*make_encoder)(const WriteOptions& options) = nullptr;
  /// Called after a write has raised OutOfRange. Changes the options so that more values fit, or returns
  /// false. May be null.
  bool (*widen_write_options)(WriteOptions& options) = nullptr;
};

/// In the order in which they are asked to recognize a file. The last recognizes any.
std::span<const FileFormat> file_formats();
/// The name must be that of a format.
const FileFormat& format_named(std::string_view name);
/// Null if the path's extension is no format's.
const FileFormat* format_of_path(std::string_view path);

/// A path's extension before any `.gz` or `.zst`, in lower case and with its dot.
std::string data_extension(std::string_view path);

}  // namespace thresher
