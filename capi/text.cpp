#include "guard.hpp"
#include "handles.hpp"
#include "values/formatter.hpp"

using namespace chn;
using namespace chn::capi;

struct chn_formatter {
    Formatter formatter;
};

namespace {

TextStyle text_style(int32_t style) {
    switch (style & ~(CHN_TEXT_DOTS_IN_KEYS | CHN_TEXT_EXACT)) {
    case CHN_TEXT_TSV: return TextStyle::escaped;
    case CHN_TEXT_RAW: return TextStyle::raw;
    case CHN_TEXT_JSON: return TextStyle::json;
    default: fail(CHN_ERR_MISUSE, "the style ", style, " is not one of the CHN_TEXT_ constants");
    }
}

} // namespace

chn_status chn_formatter_new(int32_t style, chn_zone_fn zone, void *context, chn_formatter **formatter,
                             chn_error **error) {
    return guard(error, [&] {
        chn_formatter *&made = output(formatter, "formatter");
        const Audience audience = (style & CHN_TEXT_EXACT) != 0 ? Audience::program : Audience::person;
        made = new chn_formatter{
            Formatter({text_style(style), audience, (style & CHN_TEXT_DOTS_IN_KEYS) != 0, zone, context})};
    });
}

chn_status chn_formatter_cell(chn_formatter *formatter, const chn_column *column, size_t row,
                              const char **text, size_t *size, chn_error **error) {
    return guard(error, [&] {
        if (size != nullptr) *size = 0;
        const char *&start = output(text, "text");
        const Column &source = required(from_handle(column), "column");
        if (row >= source.rows)
            fail(CHN_ERR_MISUSE, "there is no row ", row, " in a column of ", source.rows);
        const std::string_view cell = required(formatter, "formatter").formatter.cell(source, row);
        start = cell.data();
        if (size != nullptr) *size = cell.size();
    });
}

chn_status chn_formatter_rows(chn_formatter *formatter, const chn_block *block, size_t first, size_t count,
                              const char **text, size_t *size, chn_error **error) {
    return guard(error, [&] {
        if (size != nullptr) *size = 0;
        const char *&start = output(text, "text");
        const Block &source = *required(block, "block").block;
        if (first > source.rows || count > source.rows - first)
            fail(CHN_ERR_MISUSE, "there are no ", count, " rows from row ", first, " in a block of ",
                 source.rows);
        const std::string_view lines = required(formatter, "formatter").formatter.lines(source, first, count);
        start = lines.data();
        if (size != nullptr) *size = lines.size();
    });
}

chn_status chn_formatter_column(chn_formatter *formatter, const chn_column *column, chn_block **texts,
                                chn_error **error) {
    return guard(error, [&] {
        chn_block *&made = output(texts, "texts");
        const Column &source = required(from_handle(column), "column");
        auto block = std::make_shared<Block>();
        block->add("text", required(formatter, "formatter").formatter.whole_column(source));
        made = new_handle(std::move(block));
    });
}

void chn_formatter_free(chn_formatter *formatter) {
    delete formatter;
}
