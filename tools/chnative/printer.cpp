#include "printer.hpp"

#include "pretty.hpp"
#include "progress.hpp"
#include "text_printer.hpp"

namespace cli {
namespace {

// Like the server's FORMAT Native, it has no place for totals and extremes.
class NativePrinter final : public Printer {
public:
    NativePrinter(Output &output, const chn_options *options)
        : output_(output), writer_(make<Writer>(chn_writer_new, options, write, this)) {}

    void print(chn_event kind, const chn_block *block) override {
        if (kind == CHN_EVENT_DATA) guard_.around([&] { call(chn_writer_write, writer_.get(), block); });
    }

private:
    static chn_status write(void *context, const void *data, size_t size, size_t *count) {
        auto &self = *static_cast<NativePrinter *>(context);
        return self.guard_.inside([&] {
            self.output_.write({static_cast<const char *>(data), size});
            *count = size;
            return CHN_OK;
        });
    }

    Output &output_;
    CallbackGuard guard_;
    Writer writer_;
};

// The bytes come as blocks of one String column.
class RawPrinter final : public Printer {
public:
    explicit RawPrinter(Output &output) : output_(output) {}

    void print(chn_event /*kind*/, const chn_block *block) override {
        for (size_t row = 0; row < chn_block_rows(block); row++) output_.write(string_at(block, 0, row));
    }

private:
    Output &output_;
};

class NullPrinter final : public Printer {
public:
    void print(chn_event /*kind*/, const chn_block * /*block*/) override {}
};

} // namespace

std::unique_ptr<Printer> make_printer(Output &output, const Format &format, const SettingLookup &setting,
                                      const chn_options *file_options) {
    const int32_t text_flags = setting("json_type_escape_dots_in_keys") == "1" ? CHN_TEXT_DOTS_IN_KEYS : 0;
    switch (format.syntax) {
    case Syntax::pretty: return std::make_unique<PrettyPrinter>(output, text_flags);
    case Syntax::native: return std::make_unique<NativePrinter>(output, file_options);
    case Syntax::null: return std::make_unique<NullPrinter>();
    case Syntax::opaque: fail_without_http("the format " + format.name);
    default: return make_text_printer(output, format, setting, text_flags);
    }
}

std::unique_ptr<Printer> make_raw_printer(Output &output) {
    return std::make_unique<RawPrinter>(output);
}

Format default_format(const Output &output) {
    return output.is_terminal() ? Format{Syntax::pretty, "Pretty"} : format_named("tsv");
}

void print_result(chn_result *result, Printer &printer, const Output &output,
                  const std::function<void()> &write_rows) {
    const int32_t wanted = (write_rows ? CHN_EVENT_RETURNED_HEADER : CHN_EVENT_HEADER) | CHN_EVENT_DATA |
                           CHN_EVENT_TOTALS | CHN_EVENT_EXTREMES | CHN_EVENT_PROGRESS;
    const bool interactive = output.is_terminal();
    const bool shares_terminal = output.may_reach_terminal();
    ProgressBar bar;
    bool unflushed = false;
    for (;;) {
        chn_event event = 0;
        chn_block *given = nullptr;
        const chn_status status = call(chn_result_next, result, wanted, &event, &given);
        if (status == CHN_DONE) return;
        if (event == CHN_EVENT_WRITABLE) {
            bar.erase();
            write_rows();
            continue;
        }
        if (const Block block{given}) {
            if (shares_terminal) bar.erase();
            printer.print(event == CHN_EVENT_RETURNED_HEADER ? CHN_EVENT_HEADER : event, block.get());
            unflushed = true;
        } else if (interactive && unflushed) {
            bar.erase();
            printer.flush();
            unflushed = false;
        }
        const uint64_t rows = chn_result_number(result, CHN_RESULT_READ_ROWS);
        bar.update({rows, chn_result_number(result, CHN_RESULT_READ_BYTES), rows,
                    chn_result_number(result, CHN_RESULT_TOTAL_ROWS_TO_READ)});
    }
}

void print_to_end(Printer &printer, const std::function<void()> &print_blocks) {
    try {
        print_blocks();
    } catch (const Failure &) {
        printer.finish(false);
        throw;
    }
    printer.finish(true);
}

void write_to_end(Output &output, const std::function<void()> &write) {
    try {
        write();
        output.finish();
    } catch (const std::exception &) {
        output.abandon();
        throw;
    }
}

} // namespace cli
