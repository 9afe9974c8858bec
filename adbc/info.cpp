#include "catalog.hpp"
#include "nested.hpp"

namespace adbc {
namespace {

enum InfoCode : uint8_t {
    vendor_name = 0,
    vendor_version = 1,
    vendor_sql = 3,
    vendor_substrait = 4,
    driver_name = 100,
    driver_version = 101,
    driver_adbc_version = 103,
};
constexpr uint32_t known_codes[] = {vendor_name, vendor_version, vendor_sql,         vendor_substrait,
                                    driver_name, driver_version, driver_adbc_version};

Nested info_fields() {
    const Nested entries =
        Nested("entries", "+s", {Nested("key", "i").required(), Nested::list("value", {"item", "i"})})
            .required();
    const Nested value("info_value", "+ud:0,1,2,3,4,5",
                       {{"string_value", "u"},
                        {"bool_value", "b"},
                        {"int64_value", "l"},
                        {"int32_bitmask", "i"},
                        Nested::list("string_list", {"item", "u"}),
                        {"int32_to_int32_list_map", "+m", {entries}}});
    return {"", "+s", {Nested("info_name", "I").required(), value}};
}

} // namespace

Owned<ArrowArrayStream> get_info(const Operation &operation, const uint32_t *codes, size_t count) {
    Nested info = info_fields();
    Nested &value = info["info_value"];
    for (const uint32_t code : codes != nullptr ? std::span(codes, count) : std::span(known_codes)) {
        switch (code) {
        case vendor_name: value.choose("string_value").add_text("ClickHouse"); break;
        case vendor_version:
            value.choose("string_value").add_text(operation.fetch_text("SELECT version()"));
            break;
        case vendor_sql: value.choose("bool_value").add_bool(true); break;
        case vendor_substrait: value.choose("bool_value").add_bool(false); break;
        case driver_name: value.choose("string_value").add_text("chnative"); break;
        case driver_version: value.choose("string_value").add_text(chn_version()); break;
        case driver_adbc_version: value.choose("int64_value").add_number<int64_t>(version_1_1_0); break;
        default: continue;
        }
        info["info_name"].add_number(code);
        info.end_row();
    }
    return std::move(info).into_stream();
}

} // namespace adbc
