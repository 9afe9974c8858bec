#include "builder/recorder.hpp"

#include "base/error.hpp"

#include <utility>

namespace chn {

void Recorder::open(Value::Kind kind) {
    check_value_depth(open_.size() + 1);
    open_.push_back(Value::of_items(kind));
    open_.back().type = std::exchange(chosen_, nullptr);
}

void Recorder::path(std::string_view path) {
    if (!open_.empty() && open_.back().is(Value::Kind::sequence) && open_.back().items().empty())
        open_.back().kind = Value::Kind::object;
    if (open_.empty() || !open_.back().is(Value::Kind::object))
        fail(CHN_ERR_MISUSE, "a path belongs directly inside an open JSON object");
    if (open_.back().items().size() % 2 != 0)
        fail(CHN_ERR_MISUSE, "the path before ", in_quotes(path), " has no value");
    open_.back().items().push_back(Value::of_text(path));
}

std::optional<Value> Recorder::add(Value value) {
    if (chosen_) value.type = std::exchange(chosen_, nullptr);
    if (open_.empty()) return value;
    Value &container = open_.back();
    if (container.is(Value::Kind::object) && container.items().size() % 2 == 0)
        fail(CHN_ERR_MISUSE, "a value in a JSON object needs a path first");
    container.items().push_back(std::move(value));
    return std::nullopt;
}

std::optional<Value> Recorder::close() {
    if (chosen_) fail(CHN_ERR_MISUSE, "a type was chosen, but its value was not put");
    if (open_.empty()) fail(CHN_ERR_MISUSE, "nothing is open to be closed");
    Value container = std::move(open_.back());
    open_.pop_back();
    if (container.has_keys() && container.items().size() % 2 != 0)
        fail(CHN_ERR_MISUSE, "the last key has no value");
    return add(std::move(container));
}

void Recorder::reset() noexcept {
    open_.clear();
    chosen_.reset();
}

} // namespace chn
