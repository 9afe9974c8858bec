#include "session/server_codes.hpp"

#include <algorithm>
#include <array>
#include <string_view>

namespace chn {
namespace {

struct NamedCode {
    uint16_t code;
    std::string_view name;
};

// Read only while compiling.
constexpr NamedCode named_codes[] = {
#include "session/server_codes.inc"
};
static_assert(std::ranges::is_sorted(named_codes, {}, &NamedCode::code));

constexpr size_t code_names_size = [] {
    size_t size = 0;
    for (const NamedCode &named : named_codes) size += named.name.size() + 1;
    return size;
}();
static_assert(code_names_size <= UINT16_MAX);

// Offsets and not pointers, each of which would need a relocation as the library is loaded.
struct CodeTable {
    struct Entry {
        uint16_t code;
        uint16_t offset;
    };
    std::array<Entry, std::size(named_codes)> entries;
    std::array<char, code_names_size> names;
};

constexpr CodeTable code_table = [] {
    CodeTable table{};
    size_t count = 0;
    uint16_t offset = 0;
    for (const NamedCode &named : named_codes) {
        table.entries[count++] = {named.code, offset};
        for (const char letter : named.name) table.names[offset++] = letter;
        table.names[offset++] = '\0';
    }
    return table;
}();

} // namespace

const char *server_code_name(int32_t code) {
    const auto found = std::ranges::lower_bound(code_table.entries, code, {}, &CodeTable::Entry::code);
    if (found == code_table.entries.end() || found->code != code) return nullptr;
    return &code_table.names[found->offset];
}

} // namespace chn
