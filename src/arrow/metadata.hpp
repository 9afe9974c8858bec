#pragma once

// A field's name and metadata, as the C data interface lays them out.

#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace chn::arrow {

inline constexpr std::string_view type_key = "clickhouse.type";
// Present on a Dynamic or a JSON whose values are in the binary form.
inline constexpr std::string_view encoding_key = "clickhouse.encoding";
inline constexpr std::string_view extension_key = "ARROW:extension:name";
inline constexpr std::string_view extension_metadata_key = "ARROW:extension:metadata";
inline constexpr std::string_view uuid_extension = "arrow.uuid";

// Starts a JSON value in the binary form, as no document in text can.
inline constexpr char binary_json_mark = '\0';

using Metadata = std::vector<std::pair<std::string_view, std::string_view>>;

std::string encode_metadata(const Metadata &entries);
// Empty if the key, or all metadata, is absent.
std::string_view find_metadata(const char *metadata, std::string_view key);

// Arrow's names are UTF-8 and end at a NUL. Other bytes become \xHH, which a type's parser reads back.
std::string arrow_name(std::string_view name);

} // namespace chn::arrow
