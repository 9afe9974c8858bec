#include "commands.hpp"

#include "files.hpp"
#include "interrupt.hpp"
#include "printer.hpp"
#include "progress.hpp"

#include <cstring>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

namespace cli {
namespace {

void set_option(const Options &options, const std::string &name, const std::string &value) {
    call(chn_options_set, options.get(), name.c_str(), value.data(), value.size());
}

// Null for a setting that has not been given.
const char *option_text(const Options &options, const char *name) {
    const char *value = nullptr;
    chn_options_get(options.get(), name, &value, nullptr, nullptr);
    return value;
}

Options make_options(const Arguments &arguments) {
    const char *url = arguments.command == Command::cat ? nullptr : arguments.url.c_str();
    auto options = make<Options>(chn_options_new, url);
    for (const auto &[name, value] : arguments.options) set_option(options, name, value);
    return options;
}

// A file shares the connection's limits. Whether it is compressed is its own affair.
Options make_file_options(const Arguments &arguments) {
    Options options = make_options(arguments);
    if (arguments.revision != "0") set_option(options, "revision", arguments.revision);
    if (!arguments.time_zone.empty()) set_option(options, "chn.time_zone", arguments.time_zone);
    const bool has_method = std::string_view(option_text(options, "compression")) != "none";
    if (arguments.compressed != has_method)
        set_option(options, "compression", arguments.compressed ? "lz4" : "none");
    return options;
}

Query make_query(const Arguments &arguments) {
    auto query = make<Query>(chn_query_new, arguments.sql.data(), arguments.sql.size());
    for (const auto &[name, value] : arguments.string_parameters)
        call(chn_query_set_param, query.get(), name.c_str(), CHN_PARAM_STRING, value.data(), value.size());
    for (const auto &[name, value] : arguments.literal_parameters)
        call(chn_query_set_param, query.get(), name.c_str(), CHN_PARAM_TEXT, value.data(), value.size());
    if (arguments.format == Format::raw)
        call(chn_query_set, query.get(), "raw_format", arguments.raw_format.c_str(), CHN_CSTR);
    return query;
}

// Over HTTP the server leaves totals and extremes out of Native blocks, but not out of its own TabSeparated.
Arguments keeping_totals(Arguments arguments) {
    if (arguments.format.value_or(isatty(STDOUT_FILENO) != 0 ? Format::pretty : Format::tsv) != Format::tsv) {
        return arguments;
    }
    const Options options = make_options(arguments);
    const auto mentions = [&](const char *text) {
        return strcasestr(arguments.sql.c_str(), text) != nullptr;
    };
    const char *value = nullptr;
    size_t size = 0;
    const bool may_have_them =
        mentions("totals") || mentions("extremes") ||
        chn_options_get(options.get(), "setting.extremes", &value, &size, nullptr) == CHN_OK;
    if (may_have_them && std::string_view(option_text(options, "protocol")) == "http") {
        arguments.format = Format::raw;
        arguments.raw_format = "TabSeparated";
    }
    return arguments;
}

std::unique_ptr<Printer> open_printer(const Arguments &arguments) {
    const bool on_terminal = isatty(STDOUT_FILENO) != 0;
    const Format format = arguments.format.value_or(on_terminal ? Format::pretty : Format::tsv);
    if (format == Format::native && on_terminal)
        throw Failure("Native is binary: send it to a file or a pipe");

    const Options options = make_file_options(arguments);
    const char *dots = option_text(options, "setting.json_type_escape_dots_in_keys");
    const bool dots_in_keys =
        dots != nullptr && (std::string_view(dots) == "1" || strcasecmp(dots, "true") == 0);
    // What cat writes is always FORMAT Native, so it converts the file that its options describe.
    const chn_options *output_options = arguments.command == Command::cat ? nullptr : options.get();
    return make_printer(format, dots_in_keys ? CHN_TEXT_DOTS_IN_KEYS : 0, output_options);
}

// Rows that came before a failure are shown before its message.
void print_to_end(Printer &printer, auto &&print_blocks) {
    try {
        print_blocks();
    } catch (const Failure &) {
        printer.finish(false);
        throw;
    }
    printer.finish(true);
}

// What is written to a pipe may come out on the terminal, through `head` or `less`.
bool output_may_reach_terminal() {
    struct stat status = {};
    return isatty(STDOUT_FILENO) != 0 || (fstat(STDOUT_FILENO, &status) == 0 && S_ISFIFO(status.st_mode));
}

void print_result(chn_result *result, Printer &printer) {
    constexpr int32_t wanted =
        CHN_EVENT_HEADER | CHN_EVENT_DATA | CHN_EVENT_TOTALS | CHN_EVENT_EXTREMES | CHN_EVENT_PROGRESS;
    const bool interactive = isatty(STDOUT_FILENO) != 0;
    const bool shares_terminal = output_may_reach_terminal();
    ProgressBar bar;
    bool unflushed = false;
    for (;;) {
        chn_event event = 0;
        chn_block *given = nullptr;
        const chn_status status = call(chn_result_next, result, wanted, &event, &given);
        if (status == CHN_DONE) return;
        if (const Block block{given}) {
            if (shares_terminal) bar.erase();
            printer.print(event, block.get());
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

// The file's next bytes as a block of one String, or null at its end.
Block next_raw_block(InputFile &file) {
    std::string piece(size_t{256} << 10, '\0');
    const size_t size = file.read(piece);
    if (size == 0) return nullptr;
    const auto builder = make<Builder>(chn_builder_new, nullptr);
    call(chn_builder_add_column, builder.get(), "data", CHN_CSTR, "String", CHN_CSTR);
    call(chn_builder_put_raw, builder.get(), piece.data(), size);
    call(chn_builder_end_row, builder.get());
    return make<Block>(chn_builder_finish, builder.get());
}

} // namespace

void run_query(const Arguments &given) {
    const Arguments arguments = keeping_totals(given);
    const std::unique_ptr<Printer> printer = open_printer(arguments);
    const Query query = make_query(arguments);
    const auto connection = make<Connection>(chn_conn_new, make_options(arguments).get());
    const auto result =
        make<Result>(chn_conn_start_query, connection.get(), query.get(), cancel_on_interrupt());
    chn_conn_set_wait(connection.get(), ProgressBar::interval.count());
    print_to_end(*printer, [&] { print_result(result.get(), *printer); });
}

void run_insert(const Arguments &arguments) {
    const bool raw = arguments.format == Format::raw;
    if (!raw && arguments.file == "-" && isatty(STDIN_FILENO) != 0)
        throw Failure("insert needs a Native file: name one, or send it to standard input");
    InputFile file(arguments.file);
    NativeInput native(file, make_file_options(arguments).get());
    const auto next_block = [&] { return raw ? next_raw_block(file) : native.next(); };
    const Query query = make_query(arguments);
    const auto connection = make<Connection>(chn_conn_new, make_options(arguments).get());
    chn_cancel *cancel = cancel_on_interrupt();

    // Before the insert starts, so that the server does not wait on a slow source or hear of a wrong file.
    Block block = next_block();
    const auto insert = make<Insert>(chn_conn_start_insert, connection.get(), query.get(), cancel);
    ProgressBar bar;
    Progress progress{.total = file.size()};
    bool any_sent = false;
    try {
        for (; block; block = next_block()) {
            call(chn_insert_write, insert.get(), block.get());
            any_sent = true;
            if (!raw) progress.rows += chn_block_rows(block.get());
            progress.bytes = progress.done = file.position();
            bar.update(progress);
        }
    } catch (const Failure &failure) {
        if (!any_sent) throw;
        throw Failure(std::string(failure.what()) +
                      " (the insert was aborted; rows already sent may be stored)");
    }
    call(chn_insert_finish, insert.get());
}

void run_cat(const Arguments &arguments) {
    const std::unique_ptr<Printer> printer = open_printer(arguments);
    InputFile file(arguments.file);
    NativeInput input(file, make_file_options(arguments).get());
    print_to_end(*printer, [&] {
        while (const Block block = input.next()) printer->print(CHN_EVENT_DATA, block.get());
    });
}

} // namespace cli
