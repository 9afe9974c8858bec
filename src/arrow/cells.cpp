#include "arrow/cells.hpp"

#include "builder/convert_column.hpp"
#include "builder/rows.hpp"
#include "values/calendar.hpp"
#include "values/cell.hpp"
#include "values/zone.hpp"

#include <cmath>

namespace chn::arrow {
namespace {

using Kind = Value::Kind;

double half_to_double(uint16_t half) {
    const int exponent = half >> 10 & 0x1F;
    const int fraction = half & 0x3FF;
    double magnitude = fraction != 0 ? NAN : INFINITY;
    if (exponent != 0x1F)
        magnitude = std::ldexp(fraction + (exponent != 0 ? 0x400 : 0), std::max(exponent, 1) - 25);
    return half >> 15 != 0 ? -magnitude : magnitude;
}

// One of Arrow's three intervals: months; days and milliseconds; or months, days and nanoseconds.
Duration calendar_interval(const uint8_t *item, size_t width) {
    const int32_t months = width == 8 ? 0 : load<int32_t>(item);
    if (width == 4) return Duration::of(months, CHN_UNIT_MONTH, 0);
    Duration rest = Duration::of(load<int32_t>(width == 8 ? item : item + 4), CHN_UNIT_DAY, 0);
    const int64_t nanoseconds =
        width == 8 ? load<int32_t>(item + 4) * unit_length(CHN_UNIT_MILLISECOND) : load<int64_t>(item + 8);
    if (nanoseconds != 0) rest = {rest.amount + nanoseconds, CHN_UNIT_NANOSECOND};
    if (months == 0) return rest;
    if (rest.amount != 0)
        fail(CHN_ERR_VALUE, "months have no fixed length, so no type holds both them and days or less");
    return Duration::of(months, CHN_UNIT_MONTH, 0);
}

class Cells {
public:
    Cells(const Importing &importing, const Slice &given);

    Value at(size_t row) const;

private:
    Value bare_value(size_t row) const;
    Value moment(size_t row) const;
    Value list(size_t row) const;
    Value structure(size_t row) const;

    Slice slice_;
    const Source &source_;
    const Zone *clock_ = nullptr;
    // Where only the type that was exported says what the bytes mean: a column of that type.
    std::optional<Column> decoded_;
    Buffer offsets_;
    std::vector<Cells> children_;
    // Of a Variant's rows: the child, and the row in it.
    std::vector<std::optional<std::pair<size_t, size_t>>> members_;
};

Cells::Cells(const Importing &importing, const Slice &given)
    : slice_(given.resolved(importing.memory)), source_(slice_.source()) {
    if (source_.is_stored_form()) {
        take_same_bytes(importing, slice_, decoded_.emplace(source_.exported, importing.memory));
    } else if (is_encoded(slice_)) {
        const TypePtr &type = source_.exported ? source_.exported : simple_type(CHN_KIND_DYNAMIC);
        import_encoded(slice_, decoded_.emplace(type, importing.memory));
    } else if (source_.kind == SourceKind::instant && !source_.time_zone.empty()) {
        clock_ = &Zone::named(clock_of(source_, importing.rules));
    } else if (source_.holds_lists()) {
        Column lists(simple_type(CHN_KIND_STRING), importing.memory); // for its offsets alone
        const Slice elements = list_elements(importing, slice_, lists);
        offsets_ = std::move(lists.offsets);
        in_elements(offsets_.as<uint64_t>(), lists.rows,
                    [&] { children_.emplace_back(importing, elements); });
    } else if (source_.is_union() || (source_.is_exported(Family::variant) && !source_.holds_bytes())) {
        members_.resize(slice_.rows());
        for (const Alternative &member : alternatives_of(importing, slice_)) {
            for (size_t i = 0; i < member.rows.size(); i++) members_[member.rows[i]] = {children_.size(), i};
            in_child([&](size_t i) { return member.rows[i]; },
                     [&] { children_.emplace_back(importing, member.values); });
        }
    } else {
        for (size_t i = 0; i < source_.children.size(); i++)
            children_.emplace_back(importing, slice_.field(i));
    }
}

Value Cells::at(size_t row) const {
    if (!slice_.is_present(row)) return {};
    if (decoded_) return cell_value(*decoded_, row);
    if (!members_.empty())
        return members_[row] ? children_[members_[row]->first].at(members_[row]->second) : Value();
    Value value = bare_value(row);
    if (source_.exported && !source_.is_exported(Family::variant)) {
        value.type = source_.exported;
        value.fits_type = true;
    }
    return value;
}

Value Cells::bare_value(size_t row) const {
    switch (source_.kind) {
    case SourceKind::boolean: return Value::of_bool(slice_.bit_at(row));
    case SourceKind::integer:
    case SourceKind::decimal:
        return {source_.kind == SourceKind::integer ? Kind::integer : Kind::decimal,
                Number{WideInt::from_bytes({slice_.item_at(row), source_.width}, source_.is_signed),
                       -int64_t{source_.scale}}};
    case SourceKind::real: return {source_.width == 8 ? Kind::real : Kind::single, real_at(slice_, row)};
    case SourceKind::instant: return moment(row);
    case SourceKind::duration:
        return {Kind::duration, Duration::of(slice_.integer_at(1, slice_.place(row)), source_.unit, 0)};
    case SourceKind::calendar_interval:
        return {Kind::duration, calendar_interval(slice_.item_at(row), source_.width)};
    case SourceKind::structure: return structure(row);
    default:
        if (source_.holds_lists()) return list(row);
        return Value::of_text(slice_.bytes_at(row), source_.is_uuid   ? Kind::uuid
                                                    : source_.is_text ? Kind::text
                                                                      : Kind::bytes);
    }
}

Value Cells::moment(size_t row) const {
    const int64_t count = slice_.integer_at(1, slice_.place(row));
    Moment moment = Moment::of(count, source_.unit, 0, CHN_NO_ZONE);
    if (clock_ != nullptr) moment.utc_offset = clock_->offset_at(moment.seconds);
    if (source_.is_date && !moment.is_date)
        moment = Moment::of(floor_divide(moment.seconds, seconds_per_day), CHN_UNIT_DAY, 0, CHN_NO_ZONE);
    return {Kind::moment, moment};
}

Value Cells::list(size_t row) const {
    const bool is_map = source_.is_map || source_.is_exported(Family::map);
    Value list = Value::of_items(is_map ? Kind::map : Kind::list);
    const Cells &elements = children_[0];
    for (size_t i = offsets_.as<uint64_t>()[row]; i < offsets_.as<uint64_t>()[row + 1]; i++) {
        if (!is_map) {
            list.items().push_back(elements.at(i));
            continue;
        }
        if (!elements.slice_.is_present(i)) fail(CHN_ERR_VALUE, "an entry of a map cannot be NULL");
        for (const Cells &side : elements.children_) list.items().push_back(side.at(i));
    }
    return list;
}

Value Cells::structure(size_t row) const {
    Value tuple = Value::of_items(source_.has_numbered_fields ? Kind::tuple : Kind::record);
    for (size_t i = 0; i < children_.size(); i++) {
        if (tuple.has_keys()) tuple.items().push_back(Value::of_text(source_.children[i].name));
        tuple.items().push_back(children_[i].at(row));
    }
    return tuple;
}

// Whether the rows are strings whose type, if they were exported with one, is of no matter to the column.
bool is_plain_bytes(const Slice &slice, const Type &type) {
    const Source &source = slice.source();
    if (!source.holds_bytes() || source.is_uuid || is_encoded(slice)) return false;
    return !source.exported || source.exported->kind == CHN_KIND_STRING ||
           (source.is_text && type.is(Family::enumeration, Family::json));
}

} // namespace

double real_at(const Slice &slice, size_t row) {
    const uint8_t *item = slice.item_at(row);
    if (slice.source().width == 2) return half_to_double(load<uint16_t>(item));
    return slice.source().width == 4 ? double{load<float>(item)} : load<double>(item);
}

std::string_view clock_of(const Source &source, const BuildRules &rules) {
    if (source.time_zone.empty() || !source.exported) return source.time_zone;
    // The export says UTC for a type that names no zone, and for a zone that not every consumer knows.
    const std::string_view own = source.exported->time_zone;
    return !own.empty() ? own : !rules.time_zone().empty() ? rules.time_zone() : source.time_zone;
}

Column convert_cells(const Importing &importing, const Slice &slice, const TypePtr &type) {
    const bool are_plain_bytes = is_plain_bytes(slice, type->unwrapped());
    const Cells cells(importing, slice);
    bool has_hidden_rows = false;
    Column column(type, importing.memory);
    const auto bad = write_column(column, slice.rows(), importing.rules, [&](RowWriter &writer, size_t row) {
        if (!slice.is_present(row) && slice.absence(row) == row_hidden) {
            has_hidden_rows = true;
            writer.store({Kind::column_default});
        } else if (!slice.is_present(row) && takes_nulls_as_nans(slice.source(), *type)) {
            writer.put_double(double{NAN});
        } else if (!are_plain_bytes || !slice.is_present(row)) {
            writer.store(cells.at(row));
        } else if (slice.source().is_text) {
            writer.put_text(slice.bytes_at(row));
        } else {
            writer.put_bytes(slice.bytes_at(row), Kind::bytes);
        }
    });
    if (bad) throw RowError(Error(bad->status, bad->message), bad->row);
    if (has_hidden_rows) column.default_rows.clear();
    return column;
}

} // namespace chn::arrow
