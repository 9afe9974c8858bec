#include "columns/block.hpp"

namespace chn {

Block::Positions::Positions(const std::vector<std::string> &names) {
    for (size_t i = 0; i < names.size(); i++) by_name.emplace(names[i], i);
}

void Block::set_context(const ContextPtr &session_context) {
    context = session_context;
    for (Column &column : columns) column.set_context(context);
}

size_t Block::byte_size() const {
    size_t bytes = 0;
    for (const Column &column : columns) bytes += column.byte_size();
    return bytes;
}

std::optional<size_t> Block::find(std::string_view name) const {
    const auto &by_name = positions_.get(names).by_name;
    const auto found = by_name.find(name);
    return found != by_name.end() ? std::optional(found->second) : std::nullopt;
}

} // namespace chn
