#pragma once

// For the targets whose input is a Native stream.

#include <chnative/chnative.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

using OwnedOptions = std::unique_ptr<chn_options, decltype(&chn_options_free)>;
using OwnedBlock = std::unique_ptr<chn_block, decltype(&chn_block_free)>;

inline void require(bool holds, const char *what) {
    if (holds) return;
    std::fprintf(stderr, "failed: %s\n", what);
    std::abort();
}

inline void set_option(const OwnedOptions &options, const char *name, const char *value) {
    require(chn_options_set(options.get(), name, value, CHN_CSTR, nullptr) == CHN_OK, name);
}

// The low bits of `choice` pick the revision, and each of the others one of `switches`.
inline OwnedOptions make_options(uint8_t choice, std::initializer_list<const char *> switches) {
    constexpr const char *revisions[] = {"0", "54412", "54488", "54492"};
    chn_options *made = nullptr;
    chn_options_new(nullptr, &made, nullptr);
    OwnedOptions options(made, chn_options_free);
    set_option(options, "revision", revisions[choice % 4]);
    unsigned bit = 4;
    for (const char *name : switches) {
        set_option(options, name, (choice & bit) != 0 ? "1" : "0");
        bit *= 2;
    }
    return options;
}

// Made once for each choice, since that takes longer than most inputs do.
inline const OwnedOptions &reading_options(uint8_t choice) {
    static const std::vector<OwnedOptions> all = [] {
        std::vector<OwnedOptions> made;
        for (uint8_t each = 0; each < 16; each++) {
            made.push_back(make_options(each, {"binary_types", "empty_dictionaries"}));
            set_option(made.back(), "max_block_bytes", "200000");
            set_option(made.back(), "max_type_depth", "64");
        }
        return made;
    }();
    return all[choice % all.size()];
}

struct Source {
    std::string_view bytes;
    size_t step;

    static chn_status read(void *context, void *buffer, size_t capacity, size_t *count) {
        Source &source = *static_cast<Source *>(context);
        *count = source.bytes.copy(static_cast<char *>(buffer), std::min(capacity, source.step));
        source.bytes.remove_prefix(*count);
        return *count == 0 ? CHN_DONE : CHN_OK;
    }
};

struct Decoded {
    std::vector<OwnedBlock> blocks;
    chn_status status = CHN_OK;
};

inline Decoded decode(const OwnedOptions &options, Source source) {
    Decoded decoded;
    chn_reader *reader = nullptr;
    chn_block *block = nullptr;
    chn_reader_new(options.get(), Source::read, nullptr, &source, &reader, nullptr);
    while ((decoded.status = chn_reader_next(reader, &block, nullptr)) == CHN_OK) {
        decoded.blocks.emplace_back(block, chn_block_free);
    }
    chn_reader_free(reader);
    require(decoded.status != CHN_ERR_INTERNAL && decoded.status != CHN_ERR_NO_MEMORY, "a proper error");
    return decoded;
}

inline chn_status any_zone_is_utc(void * /*context*/, const char * /*zone*/, int64_t /*time*/,
                                  int32_t *offset) {
    *offset = 0;
    return CHN_OK;
}

// The first and last rows. A value with no text, such as an Enum's with no label, counts by its status.
inline std::string text_of(const Decoded &decoded) {
    constexpr size_t edge_rows = 50;
    chn_formatter *formatter = nullptr;
    chn_formatter_new(CHN_TEXT_TSV, any_zone_is_utc, nullptr, &formatter, nullptr);
    std::string all;
    for (const OwnedBlock &block : decoded.blocks) {
        const size_t rows = chn_block_rows(block.get());
        for (size_t index = 0; index < chn_block_column_count(block.get()); index++) {
            for (size_t row = 0; row < rows; row++) {
                if (row == edge_rows) row = std::max(row, rows - edge_rows);
                const char *text = nullptr;
                size_t size = 0;
                const chn_column *column = chn_block_column(block.get(), index);
                const chn_status status = chn_formatter_cell(formatter, column, row, &text, &size, nullptr);
                all += status == CHN_OK ? std::string_view(text, size) : chn_status_name(status);
                all += '\t';
            }
        }
    }
    chn_formatter_free(formatter);
    return all;
}
