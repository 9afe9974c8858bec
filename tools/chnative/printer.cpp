#include "printer.hpp"

#include "files.hpp"
#include "formatter.hpp"
#include "pretty.hpp"

#include <algorithm>

namespace cli {
namespace {

class TsvPrinter final : public Printer {
public:
    explicit TsvPrinter(int32_t text_flags) : formatter_(CHN_TEXT_TSV | text_flags) {}

    void print(chn_event kind, const chn_block *block) override {
        const size_t rows = chn_block_rows(block);
        if (rows != 0 && kind != CHN_EVENT_DATA) write_output("\n");
        for (size_t first = 0; first < rows;) {
            const size_t count = std::min(rows - first, rows_per_write_);
            const std::string_view lines = formatter_.rows(block, first, count);
            write_output(lines);
            first += count;
            if (count == rows_per_write_ && lines.size() < bytes_per_write / 2) rows_per_write_ *= 2;
            if (count > 1 && lines.size() > bytes_per_write * 2) rows_per_write_ = count / 2;
        }
    }

private:
    // Enough to make the system calls cheap, and little enough to stay in the cache.
    static constexpr size_t bytes_per_write = size_t{128} << 10;

    Formatter formatter_;
    size_t rows_per_write_ = 16;
};

// Like the server's FORMAT Native, it has no place for totals and extremes.
class NativePrinter final : public Printer {
public:
    explicit NativePrinter(const chn_options *options)
        : writer_(make<Writer>(chn_writer_new, options, write, this)) {}

    void print(chn_event kind, const chn_block *block) override {
        if (kind == CHN_EVENT_DATA) guard_.around([&] { call(chn_writer_write, writer_.get(), block); });
    }

private:
    static chn_status write(void *context, const void *data, size_t size, size_t *count) {
        return static_cast<NativePrinter *>(context)->guard_.inside([&] {
            write_output({static_cast<const char *>(data), size});
            *count = size;
            return CHN_OK;
        });
    }

    CallbackGuard guard_;
    Writer writer_;
};

// The server's own bytes, which come as blocks of one String column.
class RawPrinter final : public Printer {
public:
    void print(chn_event kind, const chn_block *block) override {
        if (kind == CHN_EVENT_HEADER) return;
        const uint64_t *offsets = nullptr;
        const char *bytes = nullptr;
        call(chn_column_strings, chn_block_column(block, 0), &offsets, &bytes);
        write_output({bytes, offsets[chn_block_rows(block)]});
    }
};

} // namespace

std::unique_ptr<Printer> make_printer(Format format, int32_t text_flags, const chn_options *file_options) {
    switch (format) {
    case Format::pretty: return std::make_unique<PrettyPrinter>(text_flags);
    case Format::tsv: return std::make_unique<TsvPrinter>(text_flags);
    case Format::native: return std::make_unique<NativePrinter>(file_options);
    default: return std::make_unique<RawPrinter>();
    }
}

} // namespace cli
