#include "types/name.hpp"

#include "types/catalog.hpp"
#include "types/literals.hpp"

#include <algorithm>

namespace chn {
namespace {

bool is_one_of(std::string_view word, std::initializer_list<std::string_view> words) {
    return std::any_of(words.begin(), words.end(),
                       [&](std::string_view other) { return same_word(word, other); });
}

// Writes a type's name, or as much of it as reaches `enough` bytes; what lies past those is not to be used.
class NameWriter {
public:
    NameWriter(std::string &out, size_t enough) : out_(out), enough_(enough) {}

    void type(const Type &type) {
        if (full()) return;
        if (!type.object_argument.empty()) {
            out_.append("Object(").append(type.object_argument).append(")");
            return;
        }
        out_ += kind_info(type.kind).name;
        if (type.kind == CHN_KIND_INTERVAL) out_ += interval_units[type.interval_unit];
        if (is_geo(type.kind)) return;
        arguments(type);
        if (type.kind == CHN_KIND_TUPLE && type.children.empty()) out_ += "()";
    }

private:
    // A list in parentheses, which are left out while it is empty.
    class List {
    public:
        explicit List(std::string &out) : out_(out) {}
        void next() {
            out_ += open_ ? ", " : "(";
            open_ = true;
        }
        void number(uint64_t value, std::string_view key = {}) {
            next();
            out_.append(key).append(std::to_string(value));
        }
        void close() {
            if (open_) out_ += ')';
        }

    private:
        std::string &out_;
        bool open_ = false;
    };

    bool full() const { return out_.size() >= enough_; }
    std::string_view clipped(std::string_view text) const { return text.substr(0, enough_); }

    template <class Items, class Write>
    void each(List &list, const Items &items, Write &&write) {
        for (size_t i = 0; i < items.size() && !full(); i++) {
            list.next();
            write(items[i], i);
        }
    }

    void name(const Type &owner, std::string_view text, bool force_quotes) {
        const bool keyword =
            is_one_of(text, {"all", "distinct", "from", "null", "select", "table", "values"}) ||
            (owner.quotes_newer_keywords && is_newer_keyword(text));
        if (force_quotes || keyword || !is_identifier(text)) {
            append_quoted(out_, clipped(text), '`');
        } else {
            out_ += clipped(text);
        }
    }

    void children(List &list, const Type &owner, bool with_names = true) {
        each(list, owner.children, [&](const TypePtr &child, size_t i) {
            if (with_names && !owner.child_names.empty()) {
                const std::string &text = owner.child_names[i];
                name(owner, text, owner.kind == CHN_KIND_JSON && same_word(text, "skip"));
                out_ += ' ';
            }
            type(*child);
        });
    }

    void json(List &list, const Type &json) {
        if (json.max_dynamic_types != default_max_dynamic_types)
            list.number(json.max_dynamic_types, "max_dynamic_types=");
        if (json.max_dynamic_paths != default_max_dynamic_paths)
            list.number(json.max_dynamic_paths, "max_dynamic_paths=");
        children(list, json);
        each(list, json.skipped_paths, [&](const std::string &path, size_t) {
            out_ += "SKIP ";
            name(json, path, false);
        });
        each(list, json.skipped_regexps, [&](const std::string &regexp, size_t) {
            out_ += "SKIP REGEXP ";
            append_quoted(out_, clipped(regexp));
        });
    }

    void function(List &list, const Type &function) {
        if (function.state_version != 0) list.number(function.state_version);
        list.next();
        out_ += clipped(function.function);
        List parameters(out_);
        each(parameters, function.parameters,
             [&](const FunctionParameter &parameter, size_t) { out_ += clipped(parameter.text); });
        parameters.close();
        children(list, function);
    }

    void arguments(const Type &type) {
        List list(out_);
        switch (type.kind) {
        case CHN_KIND_DECIMAL:
            list.number(type.precision);
            list.number(type.scale);
            break;
        case CHN_KIND_DATETIME64:
        case CHN_KIND_TIME64: list.number(type.scale); break;
        case CHN_KIND_FIXED_STRING: list.number(type.width); break;
        case CHN_KIND_ENUM8:
        case CHN_KIND_ENUM16:
            each(list, type.enum_entries, [&](const EnumEntry &entry, size_t) {
                append_quoted(out_, clipped(entry.label));
                out_.append(" = ").append(std::to_string(entry.value));
            });
            break;
        case CHN_KIND_MAP: children(list, *type.children[0], false); break;
        case CHN_KIND_NESTED: children(list, *type.children[0]); break;
        case CHN_KIND_DYNAMIC:
            if (type.max_dynamic_types != default_max_dynamic_types)
                list.number(type.max_dynamic_types, "max_types=");
            break;
        case CHN_KIND_JSON: json(list, type); break;
        case CHN_KIND_QBIT:
            children(list, type);
            list.number(type.dimension);
            if (type.stride != type.dimension) list.number(type.stride);
            break;
        case CHN_KIND_AGGREGATE_FUNCTION:
        case CHN_KIND_SIMPLE_AGGREGATE_FUNCTION: function(list, type); break;
        default: children(list, type);
        }
        if (!type.time_zone.empty()) {
            list.next();
            append_quoted(out_, clipped(type.time_zone));
        }
        list.close();
    }

    std::string &out_;
    size_t enough_;
};

std::string name_prefix(const Type &type, size_t size) {
    std::string text;
    NameWriter(text, size).type(type);
    text.resize(std::min(size, text.size()));
    return text;
}

} // namespace

const std::string &Type::name() const {
    std::call_once(name_once_, [this] { name_ = name_prefix(*this, SIZE_MAX); });
    return name_;
}

int compare_names(const Type &left, const Type &right) {
    for (size_t size = 15;; size *= 4) {
        const std::string left_prefix = name_prefix(left, size);
        const int order = left_prefix.compare(name_prefix(right, size));
        if (order != 0 || left_prefix.size() < size) return order;
    }
}

bool is_identifier(std::string_view text) {
    return !text.empty() && !is_digit(text[0]) && std::all_of(text.begin(), text.end(), is_word_letter);
}

bool same_word(std::string_view left, std::string_view right) {
    const auto lower = [](char letter) {
        return letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter;
    };
    return std::equal(left.begin(), left.end(), right.begin(), right.end(),
                      [&](char one, char other) { return lower(one) == lower(other); });
}

bool is_newer_keyword(std::string_view name) {
    return is_one_of(name, {"false", "inf", "infinity", "nan", "some", "top", "true"});
}

} // namespace chn
