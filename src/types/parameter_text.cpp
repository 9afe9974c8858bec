#include "base/error.hpp"
#include "types/literals.hpp"
#include "types/name.hpp"
#include "types/parameter.hpp"
#include "types/parse.hpp"

#include <algorithm>
#include <bit>
#include <charconv>

namespace chn {
namespace {

void append_tag(FunctionParameter &out, ParameterTag tag, int step = 0) {
    out.binary += static_cast<char>(static_cast<int>(tag) + step);
}

void scan_number(TypeScanner &scanner, FunctionParameter &out) {
    const size_t start = scanner.position();
    const bool negative = scanner.take("-");
    if (!negative) scanner.take("+");
    const std::string_view text = scanner.number();

    uint64_t whole = 0;
    if (parse_unsigned(text, whole) && (!negative || whole <= uint64_t{1} << 63)) {
        const bool below_zero = negative && whole != 0;
        out.text += concat(below_zero ? "-" : "", whole);
        append_tag(out, below_zero ? ParameterTag::signed64 : ParameterTag::unsigned64);
        append_varuint(out.binary, below_zero ? whole * 2 - 1 : whole); // zigzag
        return;
    }
    double value = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
    if (error != std::errc() || end != text.data() + text.size()) {
        scanner.rewind(start);
        scanner.fail_expected("a literal");
    }
    if (negative) value = -value;
    append_float_parameter(out.text, value);
    append_tag(out, ParameterTag::float64);
    out.binary.append(reinterpret_cast<const char *>(&value), sizeof value);
}

// Encodes '3'::Decimal32(0) and its like. Returns false if the type has no literal of its own.
bool append_cast_number(FunctionParameter &out, std::string_view text, const Type &type) {
    switch (type.kind) {
    case CHN_KIND_UINT128: append_tag(out, ParameterTag::unsigned128); break;
    case CHN_KIND_INT128: append_tag(out, ParameterTag::signed128); break;
    case CHN_KIND_UINT256: append_tag(out, ParameterTag::unsigned256); break;
    case CHN_KIND_INT256: append_tag(out, ParameterTag::signed256); break;
    case CHN_KIND_DECIMAL:
        append_tag(out, ParameterTag::decimal32, std::countr_zero(type.width / 4));
        append_varuint(out.binary, type.scale);
        break;
    default: return false;
    }
    std::array<uint8_t, 32> storage{};
    const MutableBytes bytes(storage.data(), type.width);
    const bool is_signed = type.kind != CHN_KIND_UINT128 && type.kind != CHN_KIND_UINT256;
    WideInt value;
    if (!parse_scaled(text, type.scale, value) || !value.to_bytes(bytes, is_signed)) {
        fail(CHN_ERR_TYPE, "the parameter ", in_quotes(text), " is not a ", type.name());
    }
    out.binary += as_text(bytes);
    return true;
}

void scan_list(TypeScanner &scanner, const Limits &limits, size_t depth, ParameterTag tag,
               FunctionParameter &out) {
    const bool is_array = tag == ParameterTag::array;
    append_tag(out, tag);
    const size_t text_start = out.text.size();
    const size_t count_place = out.binary.size();
    out.text += is_array ? '[' : '(';
    size_t count = 0;
    scanner.items_until(is_array ? "]" : ")", [&] {
        if (count++ != 0) out.text += ", ";
        scan_parameter(scanner, limits, depth + 1, out);
    });
    out.text += is_array ? ']' : ')';
    if (!is_array && count < 2) out.text.insert(text_start, "tuple");
    std::string count_bytes;
    append_varuint(count_bytes, count);
    out.binary.insert(count_place, count_bytes);
}

// Returns the text of a string or a number, which a cast may give another type.
std::string scan_literal(TypeScanner &scanner, const Limits &limits, size_t depth, FunctionParameter &out) {
    if (scanner.peek() == '\'') {
        std::string text = scanner.string_literal();
        append_quoted(out.text, text);
        append_tag(out, ParameterTag::string);
        append_sized(out.binary, text);
        return text;
    }
    const size_t start = scanner.position();
    if (scanner.take("[")) {
        scan_list(scanner, limits, depth, ParameterTag::array, out);
    } else if (scanner.peek() == '(' || scanner.take_word("tuple")) {
        scanner.expect("(");
        scan_list(scanner, limits, depth, ParameterTag::tuple, out);
    } else if (scanner.take_word("NULL")) {
        out.text += "NULL";
        append_tag(out, ParameterTag::null);
    } else if (const bool truth = scanner.take_word("true"); truth || scanner.take_word("false")) {
        out.text += truth ? "true" : "false";
        append_tag(out, ParameterTag::boolean);
        out.binary += truth ? '\1' : '\0';
    } else {
        scan_number(scanner, out);
        return std::string(scanner.text_from(start));
    }
    return {};
}

} // namespace

void scan_parameter(TypeScanner &scanner, const Limits &limits, size_t depth, FunctionParameter &out) {
    check_type_depth(depth, limits);
    const size_t binary_start = out.binary.size();
    const std::string literal = scan_literal(scanner, limits, depth, out);
    if (!scanner.take("::")) return;

    const size_t type_start = scanner.position();
    const TypePtr type = scan_type(scanner, limits, depth + 1);
    out.text.append("::").append(scanner.text_from(type_start));
    FunctionParameter cast;
    if (append_cast_number(cast, literal, *type))
        out.binary.replace(binary_start, std::string::npos, cast.binary);
}

void append_varuint(std::string &out, uint64_t value) {
    std::array<uint8_t, max_varuint_size> bytes{};
    out += as_text({bytes.data(), store_varuint(bytes.data(), value)});
}

void append_sized(std::string &out, std::string_view text) {
    append_varuint(out, text.size());
    out += text;
}

void append_float_parameter(std::string &out, double value) {
    char text[max_literal_size];
    char *end = put_float(text, value);
    out.append(text, end);
    if (std::all_of(text, end, [](char letter) { return is_digit(letter) || letter == '-'; })) out += '.';
}

} // namespace chn
