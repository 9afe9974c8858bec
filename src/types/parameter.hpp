#pragma once

// The parameters of aggregate functions: literals, each with a text form and a binary one.

#include "types/binary_source.hpp"
#include "types/scanner.hpp"
#include "types/type.hpp"

namespace chn {

enum class ParameterTag : uint8_t {
    null = 0x00,
    unsigned64 = 0x01,
    signed64 = 0x02,
    unsigned128 = 0x03,
    signed128 = 0x04,
    unsigned256 = 0x05,
    signed256 = 0x06,
    float64 = 0x07,
    decimal32 = 0x08,
    decimal64 = 0x09,
    decimal128 = 0x0A,
    decimal256 = 0x0B,
    string = 0x0C,
    array = 0x0D,
    tuple = 0x0E,
    map = 0x0F,
    ipv4 = 0x10,
    ipv6 = 0x11,
    uuid = 0x12,
    boolean = 0x13,
    object = 0x14,
    state = 0x15,
    minus_infinity = 0xFE,
    plus_infinity = 0xFF,
};

// Each appends both forms of one literal to `out`.
void scan_parameter(TypeScanner &scanner, const Limits &limits, size_t depth, FunctionParameter &out);
Task<> read_parameter(BinarySource &source, size_t depth, FunctionParameter &out);

void append_varuint(std::string &out, uint64_t value);
void append_sized(std::string &out, std::string_view text);

// A whole number keeps a point, so that it is read back as a float.
void append_float_parameter(std::string &out, double value);

} // namespace chn
