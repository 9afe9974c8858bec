#include "tcp/packets/exception.hpp"

#include "tcp/packets/fields.hpp"

namespace chn {
namespace {

constexpr uint64_t max_nested_exceptions = 256;

// The message usually starts with the class's name, and on old servers may end in a line feed.
std::string_view bare_message(const ServerException &exception) {
    std::string_view text = exception.message;
    const std::string prefix = exception.name + ": ";
    if (text.starts_with(prefix)) text.remove_prefix(prefix.size());
    return text.substr(0, text.find_last_not_of(" \n") + 1);
}

} // namespace

void write_exception(Output &out, const std::vector<ServerException> &chain) {
    for (const ServerException &exception : chain) {
        out.fixed(exception.code);
        out.string(exception.name);
        out.string(exception.message);
        out.string(exception.stack_trace);
        write_flag(out, &exception != &chain.back());
    }
}

Task<> read_exception(Input &in, std::vector<ServerException> &chain) {
    uint64_t left = max_text_bytes;
    for (bool more = true; more;) {
        check_field("a chain of exceptions", chain.size() + 1, max_nested_exceptions);
        ServerException &exception = chain.emplace_back();
        exception.code = co_await in.fixed<int32_t>();
        exception.name = co_await read_field(in, "an exception's name");
        exception.message = co_await read_list_field(in, "an exception's message", left);
        exception.stack_trace = co_await read_list_field(in, "a stack trace", left);
        more = co_await read_flag(in);
    }
}

Error error_from_exceptions(std::vector<ServerException> chain) {
    Error error(CHN_ERR_SERVER, "");
    for (const ServerException &exception : chain) {
        error.message += error.message.empty() ? "server error " : "\ncaused by error ";
        error.message += concat(exception.code, ": ", bare_message(exception));
    }
    error.exceptions = std::move(chain);
    return error;
}

} // namespace chn
