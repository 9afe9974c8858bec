// Runs the statements of a script, and prints their results.

#include "commands.hpp"
#include "input.hpp"
#include "printer.hpp"
#include "progress.hpp"

namespace cli {
namespace {

constexpr size_t longest_script = size_t{1} << 30;

Format output_format(const Arguments &arguments, const Statement &statement, const Output &output) {
    if (const std::optional<Format> &raw = arguments.raw_format) {
        if (statement.format && statement.format->syntax != Syntax::null &&
            statement.format->name != format_named(raw->name).name) {
            throw Failure("--raw and the FORMAT clause name different formats");
        }
        return *raw;
    }
    if (statement.format) return *statement.format;
    if (arguments.format) return *arguments.format;
    return format_of_file(statement.outfile ? statement.outfile->path : "").value_or(default_format(output));
}

class ScriptRunner {
public:
    ScriptRunner(const Arguments &arguments, Output &output) : arguments_(arguments), output_(output) {}

    void run(const std::string &script) {
        const auto statements = make<Block>(chn_split_script, script.data(), script.size());
        const size_t count = chn_block_rows(statements.get());
        if (count == 0 && arguments_.sql) throw Failure("the SQL has no statement");
        // Whole, so that the server's log has its comments.
        if (count == 1 && arguments_.sql) return run_statement(Statement(script), true);
        for (size_t row = 0; row < count; row++) {
            try {
                run_statement(Statement(string_at(statements.get(), 0, row)),
                              count == 1 && arguments_.queries_file != "-");
            } catch (const Failure &failure) {
                uint64_t line = 0;
                call(chn_cell_uint, chn_block_column(statements.get(), 1), row, &line);
                const std::string file = arguments_.queries_file == "-" ? "" : arguments_.queries_file + ": ";
                throw Failure(file + "line " + std::to_string(line) + ": " + failure.what());
            }
        }
    }

private:
    Client &client() { return client_ ? *client_ : client_.emplace(arguments_); }

    void run_statement(const Statement &statement, bool owns_standard_input) {
        if (statement.insert_head && statement.format && owns_standard_input)
            return insert_files(client(), statement, output_);
        if (statement.outfile) {
            Output file(*statement.outfile);
            write_to_end(file, [&] { run_into(statement, file); });
        } else {
            run_into(statement, output_);
        }
        client().remember_settings(statement);
    }

    void run_into(const Statement &statement, Output &output) {
        const Format format = output_format(arguments_, statement, output);
        arguments_.check_file_format(format);
        output.begin_result(format);
        const Query query = client().make_query(
            statement.sql, client().next_deduplication_token(client().token_of_arguments()));
        const std::unique_ptr<Printer> printer = choose_printer(statement, format, query, output);
        chn_conn *connection = client().connection();
        const auto result =
            make<Result>(chn_conn_start_query, connection, query.get(), cancel_on_interrupt());
        chn_conn_set_wait(connection, ProgressBar::interval.count());
        print_to_end(*printer, [&] { print_result(result.get(), *printer, output); });
        output.end_result();
    }

    // Where the server can write the text, it does.
    std::unique_ptr<Printer> choose_printer(const Statement &statement, const Format &format,
                                            const Query &query, Output &output) {
        const bool is_ours = format.syntax == Syntax::pretty || format.syntax == Syntax::native;
        if (is_ours || !client().uses_http()) {
            return make_printer(output, format, client().settings_for(statement),
                                make_file_options(arguments_).get());
        }
        set_query_option(query, "raw_format", format.name);
        return make_raw_printer(output);
    }

    const Arguments &arguments_;
    Output &output_;
    std::optional<Client> client_; // made once the output knows its format, since making it can fail
};

std::string read_script(const Arguments &arguments) {
    if (arguments.sql) return *arguments.sql;
    if (arguments.queries_file == "-" && File::standard_input().is_terminal())
        throw Failure("query needs SQL: as an argument, in --queries-file or on standard input");
    return read_text_file(arguments.queries_file, longest_script);
}

} // namespace

void run_query(const Arguments &arguments) {
    Output output;
    output.begin_result(arguments.format.value_or(arguments.raw_format.value_or(default_format(output))));
    write_to_end(output, [&] { ScriptRunner(arguments, output).run(read_script(arguments)); });
}

} // namespace cli
