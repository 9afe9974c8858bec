#include "values/parse_container.hpp"

#include "base/error.hpp"
#include "base/json.hpp"
#include "base/limits.hpp"
#include "types/name.hpp"
#include "types/scanner.hpp"

namespace chn {
namespace {

using Kind = Value::Kind;

Value scan_bare_word(TypeScanner &scanner) {
    const bool negative = scanner.take("-");
    if (!negative) scanner.take("+");
    const std::string_view word = scanner.number();
    if (!negative && same_word(word, "NULL")) return {};
    if (!negative && (same_word(word, "true") || same_word(word, "false")))
        return Value::of_bool(same_word(word, "true"));
    const bool is_number = Number::parse(word) || same_word(word, "inf") || same_word(word, "nan");
    if (!is_number) scanner.fail_expected("a number, or text in single quotes,");
    return Value::of_text(concat(negative ? "-" : "", word), Kind::digits);
}

Value scan_literal(TypeScanner &scanner, size_t depth) {
    check_value_depth(depth);
    if (scanner.peek() == '\'') return Value::of_text(scanner.string_literal());
    const Kind kind = scanner.take("[")   ? Kind::list
                      : scanner.take("(") ? Kind::tuple
                      : scanner.take("{") ? Kind::map
                                          : Kind::null;
    if (kind == Kind::null) return scan_bare_word(scanner);
    Value container = Value::of_items(kind);
    scanner.items_until(kind == Kind::list    ? "]"
                        : kind == Kind::tuple ? ")"
                                              : "}",
                        [&] {
                            container.items().push_back(scan_literal(scanner, depth + 1));
                            if (kind != Kind::map) return;
                            scanner.expect(":");
                            container.items().push_back(scan_literal(scanner, depth + 1));
                        });
    return container;
}

Value value_of_json(const Json &json) {
    if (json.kind == Json::Kind::string) return Value::of_text(json.text);
    if (json.kind == Json::Kind::literal) {
        if (json.text == "null") return {};
        return json.text == "true" || json.text == "false" ? Value::of_bool(json.text == "true")
                                                           : Value::of_text(json.text, Kind::digits);
    }
    Value container = Value::of_items(json.kind == Json::Kind::object ? Kind::map : Kind::list);
    for (const Json &item : json.items) {
        if (container.has_keys()) container.items().push_back(Value::of_text(item.key));
        container.items().push_back(value_of_json(item));
    }
    return container;
}

} // namespace

Value parse_literal(std::string_view text, const Type &type) try {
    TypeScanner scanner(text);
    if (std::string_view("[({").find(scanner.peek()) == std::string_view::npos)
        scanner.fail_expected("a bracket");
    const size_t quote = text.find_first_of("'\"");
    if (quote != text.npos && text[quote] == '"') return parse_document(text);
    Value value = scan_literal(scanner, 1);
    if (!scanner.at_end()) scanner.fail_expected("the end");
    return value;
} catch (const Error &error) {
    if (error.status != CHN_ERR_TYPE) throw;
    fail(CHN_ERR_VALUE, in_quotes(text), " is not a valid ", type.name(), ": ", error.message);
}

Value parse_document(std::string_view text) {
    return value_of_json(
        parse_json(text, {"a JSON document", CHN_ERR_VALUE, Limits{}.max_type_depth, SIZE_MAX}));
}

} // namespace chn
