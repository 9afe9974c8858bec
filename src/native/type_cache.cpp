#include "native/type_cache.hpp"

#include "types/parse.hpp"

namespace chn {

TypePtr TypeCache::parse(std::string_view text, const Limits &limits) {
    constexpr size_t most_types = 1024;
    constexpr size_t most_text_bytes = size_t{1} << 20;

    if (const auto found = types_.find(text); found != types_.end()) return found->second;
    TypePtr type = parse_type(text, limits);
    if (text.size() > most_text_bytes) return type;
    if (types_.size() == most_types || text_bytes_ + text.size() > most_text_bytes) {
        types_.clear();
        text_bytes_ = 0;
    }
    types_.emplace(type->source_text, type);
    text_bytes_ += text.size();
    return type;
}

const Type *TypeCache::find(std::string_view text) const {
    const auto found = types_.find(text);
    return found != types_.end() ? found->second.get() : nullptr;
}

} // namespace chn
