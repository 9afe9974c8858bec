// Sends files to an INSERT. Native goes as blocks, and any other format goes to the server's own parser.

#include "commands.hpp"
#include "printer.hpp"
#include "progress.hpp"
#include "text_rows.hpp"

#include <algorithm>
#include <filesystem>
#include <utility>

namespace cli {
namespace {

constexpr size_t bytes_per_piece = size_t{256} << 10;
// Enough for the server to make parts of a good size.
constexpr size_t bytes_per_statement = size_t{8} << 20;
// RETURNING may aggregate, so there a file is one statement.
constexpr size_t bytes_per_returning_statement = size_t{256} << 20;

bool is_text(const Format &format) {
    return format.syntax == Syntax::csv || format.syntax == Syntax::tsv ||
           format.syntax == Syntax::json_objects;
}

// Nothing for a pipe.
std::optional<uint64_t> size_of_file(const std::string &path) {
    if (path != "-") {
        std::error_code failure;
        // Opening a named pipe twice would end the program that writes to it.
        if (std::filesystem::is_other(file_path(path), failure)) return std::nullopt;
        return File(path, File::Mode::read).size();
    }
    if (File::standard_input().is_terminal())
        throw Failure("insert needs a file: name one, or send it to standard input");
    return File::standard_input().size();
}

// 0 if it is not known. Fails for a missing file, before any other has been sent.
uint64_t total_size(const std::vector<std::string> &paths) {
    uint64_t total = 0;
    bool is_known = true;
    for (const std::string &path : paths) {
        const std::optional<uint64_t> size = size_of_file(path);
        is_known = is_known && size;
        total += size.value_or(0);
    }
    return is_known ? total : 0;
}

std::string quoted_string(std::string_view text) {
    std::string quoted(chn_quote(CHN_QUOTE_STRING, text.data(), text.size(), nullptr, 0), '\0');
    chn_quote(CHN_QUOTE_STRING, text.data(), text.size(), quoted.data(), quoted.size() + 1);
    return quoted;
}

bool has_precise_times(const chn_block *schema) {
    return std::ranges::any_of(flat_columns(schema, false), [](const FlatColumn &flat) {
        return holds(chn_column_type(flat.column),
                     [](const chn_type *type) { return chn_type_kind(type) == CHN_KIND_DATETIME64; });
    });
}

using Version = std::pair<uint64_t, uint64_t>;

struct OwnStatement {
    std::string sql;
    Settings settings;
};

class Inserter {
public:
    Inserter(Client &client, const Statement &statement, Output &output)
        : client_(client), arguments_(client.arguments()), statement_(statement), output_(output),
          setting_(client.settings_for(statement)), progress_{.total = total_size(arguments_.files)} {}

    void run() {
        for (const std::string &path : arguments_.files) check_format(format_of(path));
        try {
            for (const std::string &path : arguments_.files) send_file(path, format_of(path));
        } catch (const Failure &failure) {
            throw Failure(failure.what() + what_is_stored());
        }
    }

private:
    Format format_of(const std::string &path) const {
        if (arguments_.raw_format) return *arguments_.raw_format;
        return statement_.format.value_or(format_of_file(path).value_or(format_named("Native")));
    }

    void check_format(const Format &format) const {
        arguments_.check_file_format(format);
        if (format.syntax == Syntax::native) return;
        if (!statement_.insert_head)
            throw Failure("insert takes a statement such as INSERT INTO t FORMAT CSV");
        if (!is_text(format) && !client_.uses_http()) fail_without_http("the format " + format.name);
    }

    void send_file(const std::string &path, const Format &format) {
        const Decompress decompress = arguments_.raw_format ? Decompress::never
                                      : is_text(format)     ? Decompress::by_content
                                                            : Decompress::by_extension;
        InputFile file(path, decompress);
        if (format.syntax == Syntax::native) {
            send_native(file);
        } else if (is_text(format)) {
            send_text(file, format);
        } else {
            stream_bytes(file, format, {},
                         [&](std::string &piece) { file.append_to(piece, bytes_per_piece); });
        }
        bytes_before_file_ += file.position();
        stored_ = "all up to the end of " + file.name();
    }

    void send_native(InputFile &file) {
        NativeInput native(file, make_file_options(arguments_).get());
        const OwnStatement own =
            statement_.insert_head ? next_statement("Native", {}) : OwnStatement{statement_.sql, {}};
        stream(file, client_.make_query(own.sql, own.settings), [&] {
            Block block = native.next();
            progress_.rows += chn_block_rows(block.get());
            return block;
        });
    }

    void send_text(InputFile &file, const Format &format) {
        TextRows rows(file, format, schema(), setting_);
        TextLayout layout = rows.layout();
        // From 26.8 on the server takes a bare integer for seconds, and turns milliseconds into the year
        // 9999.
        constexpr const char *reads_ticks = "input_format_read_datetime_number_as_raw_value";
        if (server_version() >= Version(26, 8) && !setting_(reads_ticks) && has_precise_times(schema()))
            layout.settings[reads_ticks] = "1";
        if (!client_.uses_http()) return send_in_statements(file, rows, std::move(layout));
        stream_bytes(file, layout.format, layout.settings, [&](std::string &piece) {
            piece = std::exchange(layout.header, {});
            progress_.rows += rows.append_to(piece, bytes_per_piece);
        });
    }

    // On the native port the server parses only the rows that stand in a statement.
    void send_in_statements(InputFile &file, TextRows &rows, TextLayout layout) {
        // With a line before them, no rows can be taken for the end of the SQL, or for a header.
        if (layout.header.empty() && layout.format.syntax != Syntax::json_objects) {
            layout.format = with_header_lines(layout.format, 1);
            layout.header = "ignored\n";
            layout.settings["input_format_with_names_use_header"] = "0";
        }
        for (;;) {
            OwnStatement own = next_statement(layout.format.name, layout.settings);
            own.sql += layout.header;
            const size_t count = rows.append_to(
                own.sql, statement_.returns_rows ? bytes_per_returning_statement : bytes_per_statement);
            if (count == 0) return;
            if (statement_.returns_rows && own.sql.size() >= bytes_per_returning_statement)
                fail_without_http("RETURNING with over 256 MiB of text");
            const Query query = client_.make_query(std::exchange(own.sql, {}), own.settings);
            try {
                execute(query);
            } catch (const Failure &failure) {
                throw Failure(file.name() + ": in the rows from line " + std::to_string(rows.first_line()) +
                              ": " + failure.what());
            }
            stored_ = "all up to line " + std::to_string(rows.last_line()) + " of " + file.name();
            progress_.rows += count;
            show_progress(file);
        }
    }

    Version server_version() {
        return {chn_conn_server_number(client_.connection(), CHN_SERVER_VERSION_MAJOR),
                chn_conn_server_number(client_.connection(), CHN_SERVER_VERSION_MINOR)};
    }

    const chn_block *schema() {
        if (schema_) return schema_.get();
        const Query query = client_.make_query(*statement_.insert_head + "FORMAT Native");
        set_query_option(query, "query_id", "");
        const auto insert =
            make<Insert>(chn_conn_start_insert, client_.connection(), query.get(), cancel_on_interrupt());
        schema_ = make<Block>(chn_result_header, chn_insert_result(insert.get()));
        if (!client_.uses_http() && server_version() < Version(19, 0))
            fail_without_http("on a server this old, inserting text");
        if (!schema_) throw Failure("the server did not tell the columns of the insert");
        return schema_.get();
    }

    // The next statement, with these settings. One that the SQL has too must be said there again to win.
    OwnStatement next_statement(const std::string &format, Settings settings) {
        settings.merge(client_.next_deduplication_token(setting_(token_setting)));
        std::string sql = *statement_.insert_head;
        for (const auto &[name, value] : settings) {
            if (!statement_.settings.contains(name)) continue;
            sql += ", " + name + " = " + quoted_string(value) + " ";
        }
        return {sql + "FORMAT " + format + "\n", std::move(settings)};
    }

    void execute(const Query &query) {
        const auto result =
            make<Result>(chn_conn_start_query, client_.connection(), query.get(), cancel_on_interrupt());
        if (statement_.returns_rows) return print_returned(result.get(), {});
        while (make<Block>(chn_result_next_block, result.get())) {
        }
    }

    void print_returned(chn_result *result, const std::function<void()> &write_rows) {
        const Format format = arguments_.format.value_or(default_format(output_));
        output_.begin_result(format);
        const auto printer = make_printer(output_, format, setting_, make_file_options(arguments_).get());
        print_to_end(*printer, [&] { print_result(result, *printer, output_, write_rows); });
        output_.end_result();
    }

    // `fill` leaves its piece empty at the end.
    void stream_bytes(InputFile &file, const Format &format, const Settings &settings,
                      const std::function<void(std::string &)> &fill) {
        const OwnStatement own = next_statement(format.name, settings);
        const Query query = client_.make_query(own.sql, own.settings);
        set_query_option(query, "raw_format", format.name);
        stream(file, query, [&] {
            std::string piece;
            fill(piece);
            return piece.empty() ? nullptr : string_block(piece);
        });
    }

    void stream(InputFile &file, const Query &query, const std::function<Block()> &next_block) {
        chn_cancel *cancel = cancel_on_interrupt();
        // Read first, so that the server does not wait for a slow source or hear of a wrong file.
        Block block = next_block();
        const auto insert = make<Insert>(chn_conn_start_insert, client_.connection(), query.get(), cancel);
        if (statement_.returns_rows) {
            return print_returned(chn_insert_result(insert.get()), [&] {
                call(chn_insert_offer, insert.get(), block.get());
                has_unconfirmed_rows_ = block != nullptr;
                if (block) block = next_block();
            });
        }
        for (; block; block = next_block()) {
            call(chn_insert_write, insert.get(), block.get());
            has_unconfirmed_rows_ = true;
            show_progress(file);
        }
        has_unconfirmed_rows_ = false;
        call(chn_insert_finish, insert.get());
    }

    void show_progress(const InputFile &file) {
        progress_.bytes = progress_.done = bytes_before_file_ + file.position();
        bar_.update(progress_);
    }

    std::string what_is_stored() const {
        std::string text = stored_.empty() ? "" : " (" + stored_ + " is stored)";
        return has_unconfirmed_rows_ ? text + " (the insert was aborted; rows already sent may be stored)"
                                     : text;
    }

    Client &client_;
    const Arguments &arguments_;
    const Statement &statement_;
    Output &output_;
    SettingLookup setting_;
    Block schema_;

    ProgressBar bar_;
    Progress progress_;
    uint64_t bytes_before_file_ = 0;
    std::string stored_;
    bool has_unconfirmed_rows_ = false;
};

} // namespace

void insert_files(Client &client, const Statement &statement, Output &output) {
    Inserter(client, statement, output).run();
}

void run_insert(const Arguments &arguments) {
    Client client(arguments);
    Output output;
    const Statement statement(*arguments.sql);
    const auto insert = [&] { insert_files(client, statement, output); };
    statement.returns_rows ? write_to_end(output, insert) : insert();
}

} // namespace cli
