#include "arrow/field.hpp"

#include "arrow/metadata.hpp"
#include "base/error.hpp"
#include "types/wide_int.hpp"

namespace chn::arrow {
namespace {

// A union's type ids are 0 to 127, and a dense one needs one of them for NULL.
constexpr size_t most_union_members = 127;
constexpr std::string_view unit_letters = "smun";

// Polars refuses an offset that has no Etc/GMT zone, so such times are given in UTC. They stay the same
// instants.
std::string arrow_zone(const std::string &zone) {
    constexpr std::string_view fixed = "Fixed/UTC"; // followed by +hh:mm:ss
    if (!zone.starts_with(fixed)) return zone.empty() ? "UTC" : arrow_name(zone);
    const std::string hours = zone.substr(fixed.size(), 3);
    const bool is_known = zone.ends_with(":00:00") && hours <= (hours.starts_with('+') ? "+14" : "-12");
    return is_known ? hours + ":00" : "UTC";
}

// The format of a type whose bytes Arrow can read as they are.
std::string same_bytes_format(const Type &type) {
    constexpr uint32_t second_unit = 3;
    switch (type.kind) {
    case CHN_KIND_UINT8: return "C";
    case CHN_KIND_UINT16: return "S";
    case CHN_KIND_IPV4:
    case CHN_KIND_UINT32: return "I";
    case CHN_KIND_UINT64: return "L";
    case CHN_KIND_ENUM8:
    case CHN_KIND_INT8: return "c";
    case CHN_KIND_ENUM16:
    case CHN_KIND_INT16: return "s";
    case CHN_KIND_INT32: return "i";
    case CHN_KIND_DATETIME64:
    case CHN_KIND_TIME64:
    case CHN_KIND_INT64: return "l";
    case CHN_KIND_FLOAT32: return "f";
    case CHN_KIND_FLOAT64: return "g";
    case CHN_KIND_DATE32: return "tdD";
    case CHN_KIND_INTERVAL:
        if (type.interval_unit > second_unit) return "l";
        return concat("tD", unit_letters[second_unit - type.interval_unit]);
    default: return concat("w:", type.width);
    }
}

void set_form(Field &field, Form form, std::string format) {
    field.form = form;
    field.format = std::move(format);
}

class Mapper {
public:
    explicit Mapper(const ExportOptions &options) : options_(options) {
        if (!options.lossless) return;
        options_.strings = StringForm::binary;
        options_.dynamic = DynamicForm::binary;
        options_.numbers = NumberForm::raw;
        if (options.variant == VariantForm::text) options_.variant = VariantForm::sparse_union;
    }

    Field field_of(std::string_view name, const TypePtr &type, bool with_dictionary = true) const {
        Field field;
        field.name = arrow_name(name);
        field.type = type;
        field.utf8 = options_.strings == StringForm::utf8;
        field.has_large_offsets = options_.offsets == OffsetForm::large;

        const Type *inner = &type->stored();
        const bool low_cardinality = inner->layout == CHN_LAYOUT_DICTIONARY;
        if (low_cardinality) inner = &inner->children[0]->stored();
        field.nullable = inner->layout == CHN_LAYOUT_NULLABLE;
        if (field.nullable) inner = &inner->children[0]->stored();

        if (low_cardinality && with_dictionary && inner->kind == CHN_KIND_STRING) {
            set_form(field, Form::dictionary, "i");
        } else {
            map_layout(field, *inner);
        }
        return field;
    }

private:
    void map_layout(Field &field, const Type &type) const {
        switch (type.layout) {
        case CHN_LAYOUT_FIXED: return map_fixed(field, type);
        case CHN_LAYOUT_STRING:
            if (type.kind == CHN_KIND_AGGREGATE_FUNCTION) field.utf8 = false;
            return set_form(field, Form::strings, field.strings_format());
        case CHN_LAYOUT_ARRAY: return map_array(field, type);
        case CHN_LAYOUT_TUPLE:
            for (size_t i = 0; i < type.children.size(); i++) {
                const std::string name = type.child_names.empty() ? concat(i + 1) : type.child_names[i];
                field.children.push_back(field_of(name, type.children[i]));
            }
            return set_form(field, Form::structure, "+s");
        case CHN_LAYOUT_VARIANT:
            if (type.kind != CHN_KIND_DYNAMIC) return map_variant(field, type);
            field.nullable = true;
            [[fallthrough]];
        default:
            if (options_.dynamic == DynamicForm::text) return map_to_text(field);
            field.utf8 = false;
            set_form(field, Form::encoded, field.strings_format());
        }
    }

    static void map_to_text(Field &field) { set_form(field, Form::text, field.strings_format()); }

    void map_fixed(Field &field, const Type &type) const {
        const bool typed = options_.numbers == NumberForm::typed;
        set_form(field, Form::same_bytes, same_bytes_format(type));
        switch (type.kind) {
        case CHN_KIND_NOTHING: field.nullable = true; return set_form(field, Form::nothing, "n");
        case CHN_KIND_BOOL: return set_form(field, Form::boolean, "b");
        case CHN_KIND_BFLOAT16: return set_form(field, Form::bfloat16, "f");
        case CHN_KIND_DATE: return set_form(field, Form::date, "tdD");
        case CHN_KIND_DATETIME: return set_form(field, Form::date_time, "tss:" + arrow_zone(type.time_zone));
        case CHN_KIND_TIME: return set_form(field, Form::time, "tDs");
        case CHN_KIND_UUID: field.form = Form::uuid; return;
        case CHN_KIND_QBIT:
            field.children.push_back(field_of("item", type.children[0]));
            return set_form(field, Form::fixed_list, concat("+w:", type.dimension));
        case CHN_KIND_DATETIME64:
        case CHN_KIND_TIME64:
            if (typed) map_ticks(field, type);
            return;
        case CHN_KIND_DECIMAL:
            if (!typed) return;
            return set_form(field, Form::decimal,
                            concat("d:", type.precision, ',', type.scale, type.width > 16 ? ",256" : ""));
        case CHN_KIND_ENUM8:
        case CHN_KIND_ENUM16:
            if (typed) set_form(field, Form::enum_labels, "i");
            return;
        default: return;
        }
    }

    static void map_ticks(Field &field, const Type &type) {
        const uint32_t unit = (type.scale + 2) / 3;
        field.factor = static_cast<int64_t>(power_of_ten(3 * unit - type.scale));
        set_form(field, field.factor == 1 ? Form::same_bytes : Form::scaled_time,
                 type.kind == CHN_KIND_TIME64
                     ? concat("tD", unit_letters[unit])
                     : concat("ts", unit_letters[unit], ':', arrow_zone(type.time_zone)));
    }

    void map_array(Field &field, const Type &type) const {
        set_form(field, Form::list, field.has_large_offsets ? "+L" : "+l");
        if (type.kind != CHN_KIND_MAP) return field.children.push_back(field_of("item", type.children[0]));

        Field &entries = field.children.emplace_back();
        entries.name = "entries";
        entries.type = type.children[0];
        set_form(entries, Form::structure, "+s");
        entries.children.push_back(field_of("key", entries.type->children[0], false));
        entries.children.push_back(field_of("value", entries.type->children[1]));
        // Arrow allows no null key, so a Map(Nothing, V) stays a list of pairs.
        if (!entries.children[0].nullable) set_form(field, Form::map, "+m");
    }

    void map_variant(Field &field, const Type &type) const {
        field.nullable = true;
        if (options_.variant == VariantForm::text) return map_to_text(field);
        for (const TypePtr &member : type.children) {
            field.children.push_back(field_of(member->name(), member));
            field.children.back().nullable = true;
        }
        if (options_.variant == VariantForm::structure || type.children.size() > most_union_members) {
            return set_form(field, Form::variant_struct, "+s");
        }
        if (options_.variant == VariantForm::dense_union) {
            field.children.push_back(field_of("NULL", simple_type(CHN_KIND_NOTHING)));
            set_form(field, Form::dense_union, "+ud:0");
        } else {
            set_form(field, Form::sparse_union, "+us:0");
        }
        for (size_t id = 1; id < field.children.size(); id++) field.format += concat(',', id);
    }

    ExportOptions options_;
};

} // namespace

Field column_field(const TypePtr &type, const ExportOptions &options) {
    return Mapper(options).field_of({}, type);
}

Field batch_field(const Block &header, const ExportOptions &options) {
    const Mapper mapper(options);
    Field batch;
    set_form(batch, Form::structure, "+s");
    batch.children.reserve(header.columns.size());
    for (size_t i = 0; i < header.columns.size(); i++) {
        batch.children.push_back(mapper.field_of(header.names[i], header.columns[i].type));
    }
    return batch;
}

} // namespace chn::arrow
