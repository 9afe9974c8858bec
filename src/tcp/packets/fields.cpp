#include "tcp/packets/fields.hpp"

#include "base/error.hpp"

namespace chn {

void check_field(const char *what, uint64_t size, uint64_t bound) {
    if (size > bound) {
        fail(CHN_ERR_PROTOCOL, "the peer gave ", what, " a size of ", size, ", and the most allowed is ",
             bound);
    }
}

Task<std::string> read_field(Input &in, const char *what, uint64_t bound) {
    const uint64_t size = co_await in.varuint();
    check_field(what, size, bound);
    co_await in.need(size);
    std::string text(as_text(in.bytes().first(size)));
    in.consume(size);
    co_return text;
}

Task<std::string> read_list_field(Input &in, const char *what, uint64_t &left) {
    std::string text = co_await read_field(in, what, left);
    left -= text.size();
    co_return text;
}

void write_names(Output &out, const std::vector<std::string> &names) {
    out.varuint(names.size());
    for (const std::string &name : names) out.string(name);
}

Task<std::vector<std::string>> read_names(Input &in, const char *what) {
    const uint64_t count = co_await in.varuint();
    check_field(what, count, max_list_entries);
    std::vector<std::string> names;
    uint64_t left = max_text_bytes;
    while (names.size() < count) {
        std::string name = co_await read_list_field(in, what, left);
        names.push_back(std::move(name));
    }
    co_return names;
}

std::string encoded_names(const std::vector<std::string> &names) {
    if (names.empty()) return {'\0'};
    Output out;
    write_names(out, names);
    Buffer bytes;
    out.move_to(bytes);
    return std::string(as_text(bytes.bytes()));
}

} // namespace chn
