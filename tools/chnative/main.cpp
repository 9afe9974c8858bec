#include "commands.hpp"
#include "display.hpp"
#include "files.hpp"

#include <clocale>
#include <csignal>
#include <cstdio>

namespace cli {
namespace {

void run(const Arguments &arguments) {
    switch (arguments.command) {
    case Command::help: return write_output(usage);
    case Command::version: return write_output(std::string("chnative ") + chn_version() + "\n");
    case Command::query: return run_query(arguments);
    case Command::insert: return run_insert(arguments);
    case Command::cat: return run_cat(arguments);
    }
}

// A message can quote a file's name or its contents, so it is escaped. Its own lines stay lines.
void report(std::string_view message) {
    std::string text = "chnative: ";
    while (!message.empty()) {
        const size_t end = std::min(message.find('\n'), message.size());
        text.append(show(message.substr(0, end)).text).append("\n");
        message.remove_prefix(std::min(end + 1, message.size()));
    }
    std::fputs(text.c_str(), stderr);
}

} // namespace
} // namespace cli

int main(int argc, char **argv) {
    // ClickHouse's text is UTF-8, whatever the user's locale.
    std::setlocale(LC_CTYPE, "C.UTF-8");
    // As errors of write(), these leave time to stop the query.
    std::signal(SIGPIPE, SIG_IGN);
    std::signal(SIGXFSZ, SIG_IGN);
    try {
        cli::reserve_standard_descriptors();
        cli::run(cli::parse_arguments({argv + 1, argv + argc}));
        return 0;
    } catch (const cli::ClosedPipe &) {
        return 128 + SIGPIPE; // quietly, with the status that a shell gives any other filter
    } catch (const std::bad_alloc &) {
        cli::report("out of memory");
    } catch (const std::exception &failure) {
        cli::report(failure.what());
    }
    return 1;
}
