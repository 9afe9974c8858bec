#include "commands.hpp"
#include "display.hpp"
#include "output.hpp"

#include <cstdio>

namespace cli {
namespace {

void run(const Arguments &arguments) {
    switch (arguments.command) {
    case Command::help: return Output().write(usage);
    case Command::version: return Output().write(std::string("chnative ") + chn_version() + "\n");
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
    try {
        const std::vector<std::string> words = cli::set_up_process(argc, argv);
        cli::run(cli::parse_arguments(words));
        return 0;
    } catch (const cli::ClosedPipe &) {
        return 141; // quietly, with the status that a shell gives a filter that SIGPIPE ended
    } catch (const std::bad_alloc &) {
        cli::report("out of memory");
    } catch (const std::exception &failure) {
        cli::report(failure.what());
    }
    cli::end_if_terminated();
    return 1;
}
