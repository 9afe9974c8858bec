// Any text as a value of the type that the first byte picks. What is taken must have a text that is taken
// too, as the same value.

#include "builder/convert_column.hpp"
#include "native/aggregate_state.hpp"
#include "types/parse.hpp"
#include "values/exact_sql.hpp"

#include <cstdlib>

namespace {

constexpr std::string_view type_names[] = {
    "Int8",
    "UInt256",
    "Float32",
    "Bool",
    "Decimal(9, 2)",
    "Decimal(76, 40)",
    "Date",
    "Date32",
    "DateTime('UTC')",
    "DateTime64(9, 'UTC')",
    "Time64(3)",
    "UUID",
    "IPv4",
    "IPv6",
    "Enum8('a' = 1)",
    "FixedString(3)",
    "Array(Nullable(String))",
    "Map(String, Array(Date))",
    "Tuple(a Int8, b Tuple(String, Float64))",
};

} // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    using namespace chn;
    if (size == 0) return 0;
    const TypePtr type = parse_type(type_names[data[0] % std::size(type_names)], Limits());
    const auto stored_text = [&](const Value &value) {
        return parameter_text(make_cell(type, value, {check_aggregate_state, nullptr}), 0);
    };
    std::string text;
    try {
        text = stored_text(Value::of_text(as_text({data + 1, size - 1})));
    } catch (const Error &) {
        return 0;
    }
    if (stored_text(value_of_field(text, type.get())) != text) std::abort();
    return 0;
}
