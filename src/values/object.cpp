// A JSON column keeps flat dotted paths; its text nests them again.

#include "values/escape.hpp"
#include "values/formatter.hpp"

#include <algorithm>

namespace chn {
namespace {

// The objects that a path lies in: all of it up to and including its last dot.
std::string_view enclosing_objects(std::string_view path) {
    return path.substr(0, path.rfind('.') + 1);
}

std::string_view common_objects(std::string_view left, std::string_view right) {
    const auto differing = std::mismatch(left.begin(), left.end(), right.begin(), right.end()).first;
    return enclosing_objects({left.begin(), differing});
}

} // namespace

void Formatter::gather_members(const Column &column, size_t row) {
    const auto first = static_cast<std::ptrdiff_t>(members_.size());
    for (size_t i = 0; i < column.path_count(); i++) {
        const Column &child = column.children[i];
        const bool absent =
            i >= column.typed_path_count() && child.discriminator_at(row) == null_discriminator;
        if (!absent) members_.push_back({column.path_name(i), {&child, row}, i < column.typed_path_count()});
    }
    const Column &shared = column.shared_paths();
    const Column &paths = shared.children[0].children[0];
    const Column &values = shared.children[0].children[1];
    for (uint64_t i = shared.start(row); i < shared.end(row); i++) {
        if (values.discriminator_at(i) != null_discriminator)
            members_.push_back({paths.string_at(i), {&values, i}});
    }
    const auto by_path = [](const Member &left, const Member &right) { return left.path < right.path; };
    if (!std::is_sorted(members_.begin() + first, members_.end(), by_path)) {
        std::sort(members_.begin() + first, members_.end(), by_path);
    }
}

void Formatter::key(std::string_view text) {
    constexpr std::string_view escaped_dot = "%2E";
    put('"');
    while (options_.dots_in_keys) {
        const size_t dot = text.find(escaped_dot);
        if (dot == std::string_view::npos) break;
        append_json_escaped(out_, text.substr(0, dot));
        put('.');
        text.remove_prefix(dot + escaped_dot.size());
    }
    append_json_escaped(out_, text);
    put("\":");
}

void Formatter::object(const Column &column, size_t row) {
    const auto close = [this](std::string_view objects) {
        for (const char letter : objects) {
            if (letter == '.') put('}');
        }
    };
    const size_t first = members_.size();
    gather_members(column, row);

    put('{');
    std::string_view open;
    for (size_t i = first; i < members_.size(); i++) {
        const Member member = members_[i]; // a copy, since a nested object adds to the list
        const size_t kept = common_objects(open, member.path).size();
        close(open.substr(kept));
        if (i != first) put(',');

        std::string_view rest = member.path.substr(kept);
        for (size_t dot = rest.find('.'); dot != std::string_view::npos; dot = rest.find('.')) {
            key(rest.substr(0, dot));
            put('{');
            rest.remove_prefix(dot + 1);
        }
        key(rest);
        // The server has to tell the type of any other path from its text.
        const Audience audience = audience_;
        if (audience == Audience::server && !member.is_typed) audience_ = Audience::program;
        value(*member.cell.column, member.cell.row, TextStyle::json);
        audience_ = audience;
        open = enclosing_objects(member.path);
    }
    close(open);
    put('}');
    members_.resize(first);
}

} // namespace chn
