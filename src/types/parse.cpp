#include "types/parse.hpp"

#include "base/error.hpp"
#include "types/catalog.hpp"
#include "types/make.hpp"
#include "types/name.hpp"
#include "types/parameter.hpp"
#include "types/spellings.hpp"

#include <algorithm>

namespace chn {
namespace {

// Reads the arguments of one type, whose name has been read.
class ArgumentParser {
public:
    ArgumentParser(TypeScanner &scanner, const Limits &limits, size_t depth)
        : scanner_(scanner), limits_(limits), depth_(depth) {}

    NewType parse(const Spelling &spelling) {
        const chn_kind kind = spelling.kind;
        switch (kind) {
        case CHN_KIND_DECIMAL: return decimal(spelling.number);
        case CHN_KIND_DATETIME:
        case CHN_KIND_DATETIME64:
        case CHN_KIND_TIME:
        case CHN_KIND_TIME64: return time(spelling);
        case CHN_KIND_ENUM8:
        case CHN_KIND_ENUM16: return enumeration(spelling);
        case CHN_KIND_FIXED_STRING: return make_fixed_string(numbers(1, 1)[0]);
        case CHN_KIND_NULLABLE:
        case CHN_KIND_ARRAY:
        case CHN_KIND_LOW_CARDINALITY: return wrapper(kind);
        case CHN_KIND_TUPLE: return tuple();
        case CHN_KIND_NESTED: return make_nested(tuple());
        case CHN_KIND_MAP: return map();
        case CHN_KIND_VARIANT: return variant();
        case CHN_KIND_DYNAMIC: return dynamic();
        case CHN_KIND_JSON: return spelling.is_old_object ? old_object() : json();
        case CHN_KIND_QBIT: return qbit();
        case CHN_KIND_AGGREGATE_FUNCTION:
        case CHN_KIND_SIMPLE_AGGREGATE_FUNCTION: return function(kind);
        default: return plain(spelling);
        }
    }

private:
    TypePtr child() { return scan_type(scanner_, limits_, depth_ + 1); }

    template <class Item>
    void optional_list(Item &&item) {
        if (scanner_.take("(")) scanner_.items_until(")", item);
    }

    std::vector<uint64_t> numbers(size_t fewest, size_t most) {
        std::vector<uint64_t> values;
        optional_list([&] {
            if (values.size() == most) scanner_.fail_expected("')'");
            values.push_back(scanner_.unsigned_number());
        });
        if (values.size() < fewest) scanner_.fail_expected("a number in parentheses");
        return values;
    }

    NewType plain(const Spelling &spelling) {
        chn_kind kind = spelling.kind;
        numbers(0, spelling.takes_length ? 2 : 0);
        if (spelling.takes_length) kind = scan_signedness(scanner_, kind);
        return kind == CHN_KIND_INTERVAL ? make_interval(spelling.number) : make_node(kind);
    }

    NewType decimal(uint32_t precision) {
        constexpr uint64_t default_precision = 10;
        if (precision != 0) return make_decimal(precision, numbers(1, 1)[0]);
        const std::vector<uint64_t> values = numbers(0, 2);
        return make_decimal(values.empty() ? default_precision : values[0],
                            values.size() == 2 ? values[1] : 0);
    }

    NewType time(const Spelling &spelling) {
        constexpr uint64_t default_scale = 3;
        chn_kind kind = spelling.kind;
        const bool has_fraction = kind == CHN_KIND_DATETIME64 || kind == CHN_KIND_TIME64;
        uint64_t scale = has_fraction ? default_scale : 0;
        std::string zone;
        if (scanner_.take("(") && !scanner_.take(")")) {
            const bool has_scale = has_fraction || (spelling.may_widen && is_digit(scanner_.peek()));
            if (has_scale) scale = scanner_.unsigned_number();
            if (!has_scale || scanner_.take(",")) zone = scanner_.string_literal();
            scanner_.expect(")");
        }
        if (scale != 0 && !has_fraction) kind = kind == CHN_KIND_TIME ? CHN_KIND_TIME64 : CHN_KIND_DATETIME64;
        return make_time(kind, scale, std::move(zone));
    }

    int32_t enum_value() {
        const bool negative = scanner_.take("-");
        if (!negative) scanner_.take("+");
        const uint64_t magnitude = scanner_.unsigned_number();
        if (magnitude > UINT16_MAX)
            fail(CHN_ERR_TYPE, "the value ", negative ? "-" : "", magnitude, " does not fit an Enum");
        return negative ? -static_cast<int32_t>(magnitude) : static_cast<int32_t>(magnitude);
    }

    NewType enumeration(const Spelling &spelling) {
        chn_kind kind = spelling.kind;
        std::vector<EnumEntry> entries;
        int32_t value = 0;
        optional_list([&] {
            if (entries.size() > UINT16_MAX) fail(CHN_ERR_TYPE, "an Enum has at most 65536 labels");
            std::string label = scanner_.string_literal();
            value = scanner_.take("=") ? enum_value() : value + 1;
            if (spelling.may_widen && (value < INT8_MIN || value > INT8_MAX)) kind = CHN_KIND_ENUM16;
            entries.push_back({std::move(label), value});
        });
        return make_enum(kind, std::move(entries));
    }

    NewType wrapper(chn_kind kind) {
        scanner_.expect("(");
        TypePtr inner = child();
        scanner_.expect(")");
        return make_wrapper(kind, std::move(inner));
    }

    NewType map() {
        scanner_.expect("(");
        TypePtr key = child();
        scanner_.expect(",");
        TypePtr value = child();
        scanner_.expect(")");
        return make_map(std::move(key), std::move(value));
    }

    std::string name() {
        const bool bare = is_word_letter(scanner_.peek());
        std::string text = scanner_.name();
        if (bare && is_newer_keyword(text)) quotes_newer_keywords_ = false;
        return text;
    }

    // A name can look like a type, so it is told by the word that follows it.
    bool at_named_element() {
        if (!is_word_letter(scanner_.peek())) return scanner_.at_name();
        const size_t start = scanner_.position();
        scanner_.word();
        const std::string_view second = scanner_.word();
        scanner_.rewind(start);
        return !second.empty() && !continues_alias(second);
    }

    NewType tuple() {
        std::vector<TypePtr> children;
        std::vector<std::string> names;
        optional_list([&] {
            if (at_named_element()) names.push_back(name());
            children.push_back(child());
        });
        NewType type = make_tuple(std::move(children), std::move(names));
        type->quotes_newer_keywords = quotes_newer_keywords_;
        return type;
    }

    NewType variant() {
        std::vector<TypePtr> children;
        optional_list([&] { children.push_back(child()); });
        sort_variants(children);
        return make_variant(std::move(children));
    }

    NewType dynamic() {
        uint64_t max_types = default_max_dynamic_types;
        optional_list([&] {
            if (!scanner_.take_word("max_types")) scanner_.fail_expected("max_types");
            scanner_.expect("=");
            max_types = scanner_.unsigned_number();
        });
        return make_dynamic(max_types);
    }

    std::string path() {
        std::string text = name();
        while (scanner_.take(".")) text.append(".").append(scanner_.name());
        return text;
    }

    void json_argument(Type &json) {
        const size_t start = scanner_.position();
        if (scanner_.take_word("SKIP") && scanner_.at_name()) {
            const size_t path_start = scanner_.position();
            if (scanner_.take_word("REGEXP") && scanner_.peek() == '\'') {
                json.skipped_regexps.push_back(scanner_.string_literal());
            } else {
                scanner_.rewind(path_start);
                json.skipped_paths.push_back(path());
            }
            return;
        }
        scanner_.rewind(start);
        std::string text = path();
        if (!scanner_.take("=")) {
            json.child_names.push_back(std::move(text));
            json.children.push_back(child());
        } else if (same_word(text, "max_dynamic_types")) {
            json.max_dynamic_types = scanner_.unsigned_number();
        } else if (same_word(text, "max_dynamic_paths")) {
            json.max_dynamic_paths = scanner_.unsigned_number();
        } else {
            fail(CHN_ERR_TYPE, "JSON has no setting ", in_quotes(text));
        }
    }

    NewType json() {
        NewType type = make_node(CHN_KIND_JSON);
        optional_list([&] { json_argument(*type); });
        type->quotes_newer_keywords = quotes_newer_keywords_;
        finish_json(*type);
        return type;
    }

    NewType old_object() {
        scanner_.expect("(");
        const bool is_nullable = scanner_.take_word("Nullable");
        if (is_nullable) scanner_.expect("(");
        if (!same_word(scanner_.string_literal(), "json"))
            fail(CHN_ERR_TYPE, "an Object's only schema is 'json'");
        if (is_nullable) scanner_.expect(")");
        scanner_.expect(")");
        NewType type = make_node(CHN_KIND_JSON);
        type->object_argument = is_nullable ? "Nullable('json')" : "'json'";
        finish_json(*type);
        return type;
    }

    NewType qbit() {
        scanner_.expect("(");
        TypePtr element = child();
        scanner_.expect(",");
        const uint64_t dimension = scanner_.unsigned_number();
        const uint64_t stride = scanner_.take(",") ? scanner_.unsigned_number() : dimension;
        scanner_.expect(")");
        return make_qbit(std::move(element), dimension, stride);
    }

    NewType function(chn_kind kind) {
        NewType type = make_node(kind);
        scanner_.expect("(");
        if (kind == CHN_KIND_AGGREGATE_FUNCTION && is_digit(scanner_.peek())) {
            type->state_version = scanner_.unsigned_number();
            scanner_.expect(",");
        }
        type->function = canonical_function_name(scanner_.name());
        optional_list(
            [&] { scan_parameter(scanner_, limits_, depth_ + 1, type->parameters.emplace_back()); });
        while (scanner_.take(",")) type->children.push_back(child());
        scanner_.expect(")");
        finish_function(*type);
        return type;
    }

    TypeScanner &scanner_;
    const Limits &limits_;
    size_t depth_;
    bool quotes_newer_keywords_ = true;
};

} // namespace

TypePtr scan_type(TypeScanner &scanner, const Limits &limits, size_t depth) {
    check_type_depth(depth, limits);
    const Spelling spelling = scan_spelling(scanner);
    if (is_plain(spelling.kind) && !spelling.takes_length && scanner.peek() != '(')
        return simple_type(spelling.kind);
    return ArgumentParser(scanner, limits, depth).parse(spelling);
}

TypePtr parse_type(std::string_view text, const Limits &limits) {
    check_limit("a type's length", text.size(), "max_type_bytes", limits.max_type_bytes);
    try {
        TypeScanner scanner(text);
        const NewType type = ArgumentParser(scanner, limits, 1).parse(scan_spelling(scanner));
        if (!scanner.at_end()) scanner.fail_expected("nothing more");
        type->source_text = text;
        return type;
    } catch (Error &error) {
        error.message = concat("the type ", in_quotes(text), ": ", error.message);
        throw;
    }
}

} // namespace chn
