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

// The columns of system.settings differ from version to version. The first three are the same, and the next
// flag, if there is one, is `readonly`.
struct SettingRows {
    static constexpr size_t name = 0, value = 1, changed = 2;
    const std::vector<Column> &columns;

    static bool is_flag(const Column &column) {
        return column.type->kind == CHN_KIND_UINT8 || column.type->kind == CHN_KIND_BOOL;
    }

    bool is_changed(size_t row) const { return columns[changed].value_at(row)[0] != 0; }
    bool is_read_only(size_t row) const {
        const auto flag = std::find_if(columns.begin() + changed + 1, columns.end(), is_flag);
        return flag != columns.end() && flag->value_at(row)[0] != 0;
    }
};

SettingRows setting_rows(const Block &block) {
    const Column &array = block.columns.back();
    if (array.layout == CHN_LAYOUT_ARRAY && array.children[0].layout == CHN_LAYOUT_TUPLE) {
        const std::vector<Column> &columns = array.children[0].children;
        if (columns.size() > SettingRows::changed && columns[SettingRows::name].layout == CHN_LAYOUT_STRING &&
            columns[SettingRows::value].layout == CHN_LAYOUT_STRING &&
            std::ranges::all_of(columns,
                                [](const Column &column) {
                                    return !SettingRows::is_flag(column) || column.layout == CHN_LAYOUT_FIXED;
                                }) &&
            SettingRows::is_flag(columns[SettingRows::changed]))
            return {columns};
    }
    fail(CHN_ERR_PROTOCOL, "the answer to the first query lacks the server's settings");
}

void absorb_timeout(std::string_view seconds_text, ServerFacts &facts) {
    uint32_t seconds = 0;
    std::from_chars(seconds_text.data(), seconds_text.data() + seconds_text.size(), seconds);
    // nginx waits for 60 s.
    const int64_t timeout = int64_t{seconds == 0 ? 60 : std::min<uint32_t>(seconds, 60)} * 1000;
    facts.patience_ms = facts.patience_ms == 0 ? timeout : std::min(facts.patience_ms, timeout);
}

void read_version(std::string_view text, ServerInfo &info) {
    for (uint64_t *number : {&info.version_major, &info.version_minor, &info.version_patch}) {
        const std::string_view part = ascii::take_until(text, '.');
        std::from_chars(part.data(), part.data() + part.size(), *number);
    }
}

} // namespace

std::string greeting_sql() {
    // In one row, which no max_result_rows forbids.
    return concat(
        "SELECT '", layout_probe,
        "' AS probe, version() AS server_version, timezone() AS server_zone, groupArray(tuple(*)) AS "
        "server_settings "
        "FROM system.settings WHERE changed OR name IN ('readonly', 'framing_output_format', "
        "'network_compression_method', "
        "'network_zstd_compression_level', 'http_write_exception_in_output_format', "
        "'enable_http_compression', "
        "'http_send_timeout', 'http_receive_timeout', 'max_query_size', 'max_result_rows', "
        "'date_time_output_format', "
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

    // The server always tells how long it keeps a socket, which a proxy does not pass on.
    facts.is_behind_proxy =
        head.field("Keep-Alive").empty() || !head.field("Server").empty() || !head.field("Via").empty();

    bool is_read_only = false;
    const SettingRows rows = setting_rows(*blocks[0]);
    for (size_t row = 0; row < rows.columns[0].rows; row++) {
        const std::string name(rows.columns[SettingRows::name].string_at(row));
        const std::string value(rows.columns[SettingRows::value].string_at(row));
        if (rows.is_changed(row)) info.settings.push_back({name, value, 0});
        if (!rows.is_read_only(row)) facts.changeable[name] = value;
        if (name == "readonly") is_read_only = value == "1";
        if (name == "http_send_timeout" || name == "http_receive_timeout") absorb_timeout(value, facts);
    }
    if (is_read_only) facts.changeable.clear();

    // Where the setting is on and this answer came plain, a proxy has dropped the request for a coding.
    const auto compression = facts.changeable.find("enable_http_compression");
    facts.encodes_answers = coding_of_header(head.field("Content-Encoding")) == end_mark_coding(info) ||
                            (compression != facts.changeable.end() && compression->second == "0");
    return facts;
}

} // namespace chn
