#include "http/greeting.hpp"

#include "base/error.hpp"
#include "http/ascii.hpp"
#include "native/block_reader.hpp"
#include "session/table_description.hpp"

#include <charconv>

namespace chn {
namespace {

// A value that reads the same in no two layouts.
constexpr std::string_view layout_probe = "libchnative";

// The blocks of a whole body, or none if it is not in this layout.
std::vector<BlockPtr> blocks_in_layout(Bytes body, Format format, const Limits &limits) {
    BlockReader reader(limits, nullptr);
    Input input;
    input.feed(body);
    std::vector<BlockPtr> blocks;
    while (input.available() != 0) {
        Task<BlockPtr> task = reader.read(input, format);
        if (task.rejected()) return {};
        const BlockPtr &block = blocks.emplace_back(task.take());
        if (block->rows == 0 || text_cell(*block, "probe", 0) != layout_probe) return {};
    }
    return blocks;
}

// Of the gates that a server may not have reached, only string_offsets changes bytes without marking them. A
// proxy may also have dropped the request for a layout, and a profile may turn on binary types.
std::vector<BlockPtr> find_layout(Bytes body, Revision asked, const Limits &limits, Revision &layout) {
    const uint64_t before_offsets = std::min(asked.number(), Revision(Gate::string_offsets).number() - 1);
    for (const bool binary_types : {false, true}) {
        for (const uint64_t number : {asked.number(), before_offsets, uint64_t{0}}) {
            layout = Revision(number);
            std::vector<BlockPtr> blocks = blocks_in_layout(body, {layout, binary_types}, limits);
            if (!blocks.empty()) return blocks;
        }
    }
    fail(CHN_ERR_PROTOCOL, "the answer to the first query is not the Native block that was asked for: ",
         in_quotes(as_text(body)));
}

bool flag_cell(const Block &block, std::string_view name, size_t row) {
    const std::optional<size_t> place = block.find(name);
    const Column *column = place ? &block.columns[*place] : nullptr;
    return column != nullptr && column->layout == CHN_LAYOUT_FIXED && column->width == 1 &&
           column->value_at(row)[0] != 0;
}

void read_version(std::string_view text, ServerInfo &info) {
    for (uint64_t *number : {&info.version_major, &info.version_minor, &info.version_patch}) {
        const std::string_view part = ascii::take_until(text, '.');
        std::from_chars(part.data(), part.data() + part.size(), *number);
    }
}

} // namespace

std::string greeting_sql() {
    // The columns of system.settings differ from version to version.
    return concat(
        "SELECT '", layout_probe,
        "' AS probe, version() AS server_version, timezone() AS server_zone, * FROM system.settings "
        "WHERE changed OR name IN ('readonly', 'framing_output_format', 'network_compression_method', "
        "'network_zstd_compression_level', 'http_write_exception_in_output_format', "
        "'input_format_skip_unknown_fields', 'input_format_native_allow_types_conversion', "
        "'describe_compact_output', 'describe_include_subcolumns', 'describe_include_virtual_columns')");
}

ServerFacts read_greeting(const ResponseHead &head, Bytes body, Revision asked, const Limits &limits) {
    ServerFacts facts;
    ServerInfo &info = facts.info;
    const std::vector<BlockPtr> blocks = find_layout(body, asked, limits, info.negotiated);
    info.revision = info.negotiated.number();
    info.name = "ClickHouse";
    info.tells_settings = true;
    info.display_name = head.field("X-ClickHouse-Server-Display-Name");
    info.time_zone = text_cell(*blocks[0], "server_zone", 0);
    read_version(text_cell(*blocks[0], "server_version", 0), info);
    facts.marks_exceptions = !head.field("X-ClickHouse-Exception-Tag").empty();

    bool is_read_only = false;
    for (const BlockPtr &block : blocks) {
        for (size_t row = 0; row < block->rows; row++) {
            const std::string name(text_cell(*block, "name", row));
            const std::string value(text_cell(*block, "value", row));
            if (flag_cell(*block, "changed", row)) info.settings.push_back({name, value, 0});
            if (!flag_cell(*block, "readonly", row)) facts.changeable[name] = value;
            if (name == "readonly") is_read_only = value == "1";
        }
    }
    if (is_read_only) facts.changeable.clear();
    return facts;
}

} // namespace chn
