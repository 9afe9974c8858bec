#include "values/formatter.hpp"

#include "base/error.hpp"
#include "types/literals.hpp"
#include "values/escape.hpp"
#include "values/zone.hpp"

#include <algorithm>

namespace chn {
namespace {

// Text inside text doubles its backslashes at each level, as with JSON in a Map's key in JSON.
constexpr size_t max_string_nesting = 8;

TextStyle element_style(TextStyle style) {
    return style == TextStyle::json ? style : TextStyle::quoted;
}

} // namespace

std::string_view Formatter::cell(const Column &column, size_t row) {
    restart();
    value(column, row, options_.style);
    return terminated_text();
}

std::string_view Formatter::lines(const Block &block, size_t first, size_t count) {
    restart();
    for (size_t row = first; row < first + count; row++) {
        for (size_t i = 0; i < block.columns.size(); i++) {
            if (i != 0) put('\t');
            try {
                value(block.columns[i], row, options_.style);
            } catch (Error &error) {
                error.message = concat("column ", in_quotes(block.names[i]), ": ", error.message);
                throw;
            }
        }
        put('\n');
    }
    return terminated_text();
}

Column Formatter::whole_column(const Column &column) {
    restart();
    Column texts(simple_type(CHN_KIND_STRING), nullptr);
    texts.offsets.reserve((column.rows + 1) * sizeof(uint64_t));
    for (size_t row = 0; row < column.rows; row++) {
        value(column, row, options_.style);
        texts.offsets.push<uint64_t>(out_.size());
    }
    texts.rows = column.rows;
    texts.values.swap(out_);
    return texts;
}

void Formatter::restart() {
    out_.clear();
    members_.clear();
    string_nesting_ = 0;
    audience_ = options_.audience;
}

std::string_view Formatter::terminated_text() {
    put('\0');
    return as_text(out_.bytes().first(out_.size() - 1));
}

void Formatter::value(const Column &column, size_t row, TextStyle style) {
    const Type &type = column.stored_type();
    switch (column.layout) {
    case CHN_LAYOUT_FIXED: return fixed(column, row, style);
    case CHN_LAYOUT_STRING:
        if (type.kind == CHN_KIND_JSON && style == TextStyle::json) return put(column.string_at(row));
        return string(column.string_at(row), style);
    case CHN_LAYOUT_ARRAY:
        return type.kind == CHN_KIND_MAP ? map(column, row, style) : array(column, row, style);
    case CHN_LAYOUT_TUPLE: return tuple(column, row, style);
    case CHN_LAYOUT_OBJECT:
        if (style == TextStyle::json) return object(column, row);
        return value_as_string(column, row, TextStyle::json, style);
    default:
        const Cell cell = resolve(column, row);
        return cell.column == nullptr ? null(style) : value(*cell.column, cell.row, style);
    }
}

void Formatter::null(TextStyle style) {
    switch (style) {
    case TextStyle::quoted: return put("NULL");
    case TextStyle::json: return put("null");
    case TextStyle::json_key: return put("ᴺᵁᴸᴸ");
    default: return put("\\N");
    }
}

void Formatter::string(std::string_view text, TextStyle style) {
    switch (style) {
    case TextStyle::escaped: return append_escaped(out_, text);
    case TextStyle::quoted:
        put('\'');
        append_escaped(out_, text);
        return put('\'');
    case TextStyle::json:
        put('"');
        append_json_escaped(out_, text);
        return put('"');
    default: return put(text);
    }
}

void Formatter::value_as_string(const Column &column, size_t row, TextStyle inner, TextStyle outer) {
    if (++string_nesting_ > max_string_nesting) {
        fail(CHN_ERR_LIMIT, "the value's text would hold strings within strings more than ",
             max_string_nesting, " deep");
    }
    const size_t start = out_.size();
    value(column, row, inner);
    scratch_.clear();
    scratch_.append(out_.bytes().subspan(start));
    out_.set_size(start);
    string(as_text(scratch_.bytes()), outer);
    string_nesting_--;
}

void Formatter::fixed(const Column &column, size_t row, TextStyle style) {
    const Type &type = column.stored_type();
    const uint8_t *bytes = column.value_at(row).data();
    switch (type.kind) {
    case CHN_KIND_DATETIME:
    case CHN_KIND_DATETIME64: return time(column, row, style);
    case CHN_KIND_NOTHING: return null(style);
    case CHN_KIND_FIXED_STRING: return string(as_text({bytes, type.width}), style);
    case CHN_KIND_ENUM8:
    case CHN_KIND_ENUM16: return string(enum_label(type, bytes), style);
    case CHN_KIND_QBIT:
        put('[');
        for (size_t i = 0; i < type.dimension; i++) {
            if (i != 0) put(',');
            scalar(*type.children[0], bytes + i * type.children[0]->width, style);
        }
        return put(']');
    default: return scalar(type, bytes, style);
    }
}

void Formatter::scalar(const Type &type, const uint8_t *bytes, TextStyle style) {
    const bool is_json = style == TextStyle::json;
    // The server would read a long JSON number as a Float64.
    const bool is_long_number = is_json && audience_ == Audience::server &&
                                (type.is(Family::decimal) || type.width > sizeof(uint64_t));
    const bool in_quotes =
        (is_json || style == TextStyle::quoted) && (is_quoted_scalar(type) || is_long_number);
    const char quote = is_json ? '"' : '\'';
    if (in_quotes) put(quote);

    const size_t start = out_.size();
    char *first = reinterpret_cast<char *>(out_.extend(max_literal_size));
    const std::string_view text(first, put_scalar(first, type, bytes));
    out_.set_size(start + text.size());

    if (in_quotes) return put(quote);
    if (!type.is(Family::real)) return;
    if (is_json && (text.ends_with("inf") || text == "nan")) {
        const std::string name(text);
        out_.set_size(start);
        return audience_ == Audience::person ? null(style) : string(name, style);
    }
    if (audience_ != Audience::person && text.find_first_of(".en") == text.npos) put(".0");
}

int32_t Formatter::utc_offset(const Column &column, int64_t unix_seconds) const {
    if (options_.zone_function == nullptr) return Zone::named(column.time_zone()).offset_at(unix_seconds);
    const std::string &zone = column.stored_type().time_zone;
    constexpr int64_t farthest_second = 253'402'387'200; // a day past the year 9999
    int32_t offset = 0;
    if (zone != "UTC" && options_.zone_function(options_.zone_context, zone.c_str(),
                                                std::clamp(unix_seconds, -farthest_second, farthest_second),
                                                &offset) != CHN_OK) {
        fail(CHN_ERR_CALLBACK, "there are no rules for the ",
             zone.empty() ? "default time zone" : "time zone " + in_quotes(zone));
    }
    return offset;
}

void Formatter::time(const Column &column, size_t row, TextStyle style) {
    const Type &type = column.stored_type();
    Moment moment = load_instant(type, column.value_at(row).data());
    // A Unix time is exact even when the clocks go back. But the server drops the sign of -0.5, and in JSON
    // it takes only nine or ten digits.
    const bool is_json = style == TextStyle::json;
    const bool can_be_unix = is_json ? moment.seconds >= 100'000'000 && moment.seconds <= 9'999'999'999
                                     : moment.seconds != -1 || moment.nanoseconds == 0;
    const bool lacks_zone =
        audience_ != Audience::person && std::ranges::binary_search(column.wall_clock_rows, row);

    char text[max_literal_size];
    char *end = text;
    if (audience_ == Audience::server && can_be_unix && !lacks_zone) {
        end = put_unix_time(end, load_ticks(type, column.value_at(row).data()), type.scale);
    } else if (audience_ == Audience::person || lacks_zone || (audience_ == Audience::server && !is_json)) {
        moment.utc_offset = utc_offset(column, moment.seconds);
        end = put_wall_clock(end, moment, type.scale);
    } else {
        end = put_wall_clock(end, moment, type.scale, 'T');
        *end++ = 'Z';
    }
    if (is_json || style == TextStyle::quoted) return string({text, end}, style);
    put({text, end});
}

void Formatter::array(const Column &column, size_t row, TextStyle style) {
    put('[');
    for (uint64_t first = column.start(row), i = first; i < column.end(row); i++) {
        if (i != first) put(',');
        value(column.children[0], i, element_style(style));
    }
    put(']');
}

void Formatter::map(const Column &column, size_t row, TextStyle style) {
    const std::vector<Column> &pairs = column.children[0].children;
    put('{');
    for (uint64_t first = column.start(row), i = first; i < column.end(row); i++) {
        if (i != first) put(',');
        if (style == TextStyle::json) {
            value_as_string(pairs[0], i, TextStyle::json_key, style);
        } else {
            value(pairs[0], i, TextStyle::quoted);
        }
        put(':');
        value(pairs[1], i, element_style(style));
    }
    put('}');
}

void Formatter::tuple(const Column &column, size_t row, TextStyle style) {
    const std::vector<std::string> &names = column.stored_type().child_names;
    const bool with_names = style == TextStyle::json && !names.empty();
    std::string_view brackets = style == TextStyle::json ? "[]" : "()";
    if (with_names) brackets = "{}";

    put(brackets[0]);
    for (size_t i = 0; i < column.children.size(); i++) {
        if (i != 0) put(',');
        if (with_names) {
            string(names[i], style);
            put(':');
        }
        value(column.children[i], row, element_style(style));
    }
    put(brackets[1]);
}

} // namespace chn
