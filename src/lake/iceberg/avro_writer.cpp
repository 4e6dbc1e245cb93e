#include "lake/iceberg/avro_writer.h"

#include <libdeflate.h>

#include "formats/avro/avro_schema.h"
#include "formats/corruption.h"
#include "lake/iceberg/iceberg_values.h"

namespace thresher::lake {

namespace {

void put_long(int64_t number, std::string& out) {
  uint64_t rest = static_cast<uint64_t>(number) << 1 ^ static_cast<uint64_t>(number >> 63);
  for (; rest >= 0x80; rest >>= 7) out += static_cast<char>(rest | 0x80);
  out += static_cast<char>(rest);
}

void put_sized(std::string_view bytes, std::string& out) {
  put_long(std::ssize(bytes), out);
  out += bytes;
}

void put_avro_value(const avro::AvroType& type, const Tree& value, std::string& out) {
  using enum avro::AvroType::Encoding;
  expect(value || type.encoding == Union || type.encoding == Nothing,
         "a manifest lacks a value that it must have");
  switch (type.encoding) {
    case Nothing: return;
    case Boolean: return out.push_back(value.is_true() ? 1 : 0);
    case Varint: return put_long(value.integer(), out);
    case Bytes: return put_sized(value.text(), out);
    case Float:
    case Double:
      expect(value.scalar().type().is_floating(), "a file's partition does not fit its spec");
      out += bytes_of_value(value.scalar().with_type(type.type));
      return;
    case Fixed: {
      const std::string bytes = bytes_of_value(value.scalar());
      expect(!bytes.empty() && std::ssize(bytes) <= type.factor, "a file's partition does not fit its spec");
      out.append(type.factor - bytes.size(), (bytes[0] & 0x80) != 0 ? '\xFF' : '\0') += bytes;
      return;
    }
    case Union:
      put_long(value ? 1 : 0, out);
      if (value) put_avro_value(type.children[0], value, out);
      return;
    case Record:
      expect(value.is_object() || value.items().size() == type.children.size(),
             "a file's partition does not fit its spec");
      for (size_t i = 0; i < type.children.size(); ++i)
        put_avro_value(type.children[i],
                       value.is_object() ? value[type.type.children()[i].name] : value.items()[i], out);
      return;
    case List:
      if (!value.items().empty()) put_long(std::ssize(value.items()), out);
      for (const Tree& item : value.items()) put_avro_value(type.children[0], item, out);
      return put_long(0, out);
  }
}

std::string deflated(std::string_view bytes) {
  constexpr int kLevel = 3;
  const std::unique_ptr<libdeflate_compressor, void (*)(libdeflate_compressor*)> state(
      libdeflate_alloc_compressor(kLevel), libdeflate_free_compressor);
  if (!state) throw std::bad_alloc();
  std::string out(libdeflate_deflate_compress_bound(state.get(), bytes.size()), '\0');
  out.resize(libdeflate_deflate_compress(state.get(), bytes.data(), bytes.size(), out.data(), out.size()));
  return out;
}

}  // namespace

std::string encode_avro(const Tree& schema, std::map<std::string, std::string> metadata,
                        std::span<const Tree> records) {
  constexpr size_t kBlockBytes = 256 << 10;
  const avro::AvroType type = avro::parse_schema(metadata["avro.schema"] = schema.json());
  metadata["avro.codec"] = "deflate";
  const std::string marker = unique_name();
  std::string file = "Obj\1";
  put_long(std::ssize(metadata), file);
  for (const auto& [key, value] : metadata) {
    put_sized(key, file);
    put_sized(value, file);
  }
  put_long(0, file);
  for (file += marker; !records.empty(); file += marker) {
    std::string block;
    size_t count = 0;
    while (count < records.size() && block.size() < kBlockBytes)
      put_avro_value(type, records[count++], block);
    records = records.subspan(count);
    put_long(static_cast<int64_t>(count), file);
    put_sized(deflated(block), file);
  }
  return file;
}

}  // namespace thresher::lake
