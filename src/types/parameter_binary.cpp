#include "base/error.hpp"
#include "types/literals.hpp"
#include "types/parameter.hpp"

namespace chn {
namespace {

bool is_decimal_tag(ParameterTag tag) {
    return tag >= ParameterTag::decimal32 && tag <= ParameterTag::decimal256;
}

size_t fixed_parameter_width(ParameterTag tag) {
    switch (tag) {
    case ParameterTag::null:
    case ParameterTag::minus_infinity:
    case ParameterTag::plus_infinity: return 0;
    case ParameterTag::boolean: return 1;
    case ParameterTag::decimal32:
    case ParameterTag::ipv4: return 4;
    case ParameterTag::decimal64:
    case ParameterTag::float64: return 8;
    case ParameterTag::unsigned128:
    case ParameterTag::signed128:
    case ParameterTag::decimal128:
    case ParameterTag::ipv6:
    case ParameterTag::uuid: return 16;
    case ParameterTag::unsigned256:
    case ParameterTag::signed256:
    case ParameterTag::decimal256: return 32;
    default:
        fail(CHN_ERR_UNSUPPORTED, "an aggregate function's parameter has the tag ",
             hex_byte(static_cast<uint8_t>(tag)), ", which is not known");
    }
}

void append_fixed_parameter(std::string &out, ParameterTag tag, Bytes value, uint64_t scale) {
    if (scale > max_decimal_precision) fail(CHN_ERR_TYPE, "a Decimal parameter has the scale ", scale);
    char text[max_literal_size];
    char *end = nullptr;
    switch (tag) {
    case ParameterTag::null: out += "NULL"; return;
    case ParameterTag::minus_infinity: out += "-Inf"; return;
    case ParameterTag::plus_infinity: out += "+Inf"; return;
    case ParameterTag::boolean: out += value[0] != 0 ? "true" : "false"; return;
    case ParameterTag::float64: append_float_parameter(out, load<double>(value.data())); return;
    case ParameterTag::ipv4: end = put_ipv4(text, value.data()); break;
    case ParameterTag::ipv6: end = put_ipv6(text, value.data()); break;
    case ParameterTag::uuid: end = put_uuid(text, value.data()); break;
    default:
        const bool is_signed = tag != ParameterTag::unsigned128 && tag != ParameterTag::unsigned256;
        end = put_scaled(text, WideInt::from_bytes(value, is_signed), static_cast<uint32_t>(scale));
    }
    append_quoted(out, {text, end});
}

Task<uint64_t> copy_varuint(BinarySource &source, FunctionParameter &out) {
    const uint64_t value = co_await source.in.varuint();
    append_varuint(out.binary, value);
    co_return value;
}

Task<> copy_string(BinarySource &source, FunctionParameter &out) {
    const std::string text = co_await source.string();
    append_sized(out.binary, text);
    append_quoted(out.text, text);
}

// The server writes a map or an object as an array of pairs.
Task<> read_pair(BinarySource &source, size_t depth, ParameterTag tag, FunctionParameter &out) {
    out.text += '(';
    if (tag == ParameterTag::map) {
        co_await read_parameter(source, depth, out);
    } else {
        co_await copy_string(source, out);
    }
    out.text += ", ";
    if (tag == ParameterTag::state) {
        co_await copy_string(source, out);
    } else {
        co_await read_parameter(source, depth, out);
    }
    out.text += ')';
}

Task<> read_parameter_list(BinarySource &source, size_t depth, ParameterTag tag, FunctionParameter &out) {
    const uint64_t count = co_await copy_varuint(source, out);
    const bool is_tuple = tag == ParameterTag::tuple;
    if (is_tuple && count < 2) out.text += "tuple";
    out.text += is_tuple ? '(' : '[';
    for (uint64_t i = 0; i < count; i++) {
        if (i != 0) out.text += ", ";
        if (is_tuple || tag == ParameterTag::array) {
            co_await read_parameter(source, depth + 1, out);
        } else {
            co_await read_pair(source, depth + 2, tag, out);
        }
    }
    out.text += is_tuple ? ')' : ']';
}

} // namespace

Task<> read_parameter(BinarySource &source, size_t depth, FunctionParameter &out) {
    source.enter(depth);
    const ParameterTag tag = co_await source.in.fixed<ParameterTag>();
    out.binary += static_cast<char>(tag);

    if (tag == ParameterTag::unsigned64 || tag == ParameterTag::signed64) {
        const uint64_t value = co_await copy_varuint(source, out);
        if (tag == ParameterTag::unsigned64) {
            append_text(out.text, value);
        } else {
            append_text(out.text, static_cast<int64_t>(value >> 1) ^ -static_cast<int64_t>(value & 1));
        }
    } else if (tag == ParameterTag::string) {
        co_await copy_string(source, out);
    } else if (tag == ParameterTag::state) {
        co_await read_pair(source, depth, tag, out);
    } else if (tag == ParameterTag::array || tag == ParameterTag::tuple || tag == ParameterTag::map ||
               tag == ParameterTag::object) {
        co_await read_parameter_list(source, depth, tag, out);
    } else {
        const size_t width = fixed_parameter_width(tag);
        uint64_t scale = 0;
        if (is_decimal_tag(tag)) {
            const uint64_t stated_scale = co_await copy_varuint(source, out);
            scale = stated_scale;
        }
        co_await source.in.need(width);
        const Bytes value = source.in.bytes().first(width);
        out.binary += as_text(value);
        append_fixed_parameter(out.text, tag, value, scale);
        source.in.consume(width);
    }
}

} // namespace chn
