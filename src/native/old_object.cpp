// Object('json'), which JSON has replaced. It travels as a Tuple whose type is in the prefix, or as a
// document a row. Either way its column holds documents.

#include "native/codec.hpp"
#include "values/formatter.hpp"

namespace chn {
namespace {

enum : uint8_t { old_object_as_tuple = 0, old_object_as_text = 1 };

// A Tuple needs an element, so objects with no path at all have this one.
bool stands_for_no_paths(const Type &tuple) {
    return tuple.child_names.size() == 1 && tuple.child_names[0] == "_dummy";
}

} // namespace

Task<> read_old_object_prefix(Reading &reading, Column &column, ReadPlan &plan) {
    const uint8_t form = co_await reading.in.fixed<uint8_t>();
    if (form > old_object_as_text) fail(CHN_ERR_FORMAT, "an Object has the unknown form ", form);
    column.hold_json_text();
    if (form == old_object_as_text) co_return;

    const std::string name =
        co_await reading.in.string("a type's length", "max_type_bytes", reading.limits.max_type_bytes);
    const TypePtr type = reading.types.parse(name, reading.limits);
    if (type->kind != CHN_KIND_TUPLE || type->child_names.empty())
        fail(CHN_ERR_FORMAT, "an Object is sent as ", in_quotes(name), ", which is no Tuple with names");
    plan.tuple = std::make_unique<Column>(type, column.memory());
    plan.children.resize(1);
    plan.children[0].depth = plan.depth + 1;
    co_await read_prefix(reading, *plan.tuple, plan.children[0]);
}

Task<> read_old_object_tuple(Reading &reading, Column &column, ReadPlan &plan, uint64_t rows) {
    const Column &tuple = *plan.tuple;
    co_await read_dense(reading, *plan.tuple, plan.children[0], rows);
    Formatter formatter({.style = TextStyle::json, .audience = Audience::program});
    for (column.rows = 0; column.rows < rows;) {
        const std::string_view text =
            stands_for_no_paths(*tuple.type) ? "{}" : formatter.cell(tuple, column.rows);
        reading.budget.charge(text.size() + sizeof(uint64_t));
        column.push_string(text);
    }
}

WritePlan write_old_object_prefix(Writing &writing, const Column &column) {
    writing.out.fixed<uint8_t>(old_object_as_text);
    WritePlan plan;
    plan.column = &as_json_text(writing, column);
    return plan;
}

} // namespace chn
