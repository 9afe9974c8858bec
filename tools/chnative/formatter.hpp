#pragma once

#include "library.hpp"

namespace cli {

// The library's formatter. Texts are valid until the next call.
class Formatter {
public:
    explicit Formatter(int32_t style)
        : formatter_(make<decltype(formatter_)>(chn_formatter_new, style, nullptr, nullptr)) {}

    std::string_view cell(const chn_column *column, size_t row) {
        const char *text = nullptr;
        size_t size = 0;
        call(chn_formatter_cell, formatter_.get(), column, row, &text, &size);
        return {text, size};
    }

    std::string_view rows(const chn_block *block, size_t first, size_t count) {
        const char *text = nullptr;
        size_t size = 0;
        call(chn_formatter_rows, formatter_.get(), block, first, count, &text, &size);
        return {text, size};
    }

private:
    Owned<chn_formatter, chn_formatter_free> formatter_;
};

} // namespace cli
