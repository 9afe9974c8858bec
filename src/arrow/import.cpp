#include "arrow/import.hpp"

#include "arrow/import_column.hpp"
#include "builder/convert_column.hpp"
#include "builder/rows.hpp"
#include "native/aggregate_state.hpp"

namespace chn::arrow {
namespace {

void check_stream_call(ArrowArrayStream &stream, int code) {
    if (code == 0) return;
    const char *message = stream.get_last_error != nullptr ? stream.get_last_error(&stream) : nullptr;
    fail(CHN_ERR_CALLBACK, "the Arrow stream failed with code ", code, ": ",
         message != nullptr ? message : "no message");
}

Owned<ArrowSchema> schema_of_stream(ArrowArrayStream &stream) {
    if (stream.get_schema == nullptr || stream.get_next == nullptr) {
        fail(CHN_ERR_MISUSE, "the Arrow stream lacks a callback");
    }
    ArrowSchema schema{};
    check_stream_call(stream, stream.get_schema(&stream, &schema));
    return Owned(schema);
}

[[noreturn]] void fail_range_index(const RangeIndex &index) {
    fail(CHN_ERR_VALUE, "the index ", in_quotes(index.name), " describes a frame of ", index.rows,
         " rows, and the Arrow data has changed since: make it a column first, with reset_index()");
}

} // namespace

BatchImporter::BatchImporter(const ArrowSchema &schema, const Block *header)
    : source_(parse_schema(schema)),
      rules_{check_aggregate_state, header != nullptr ? header->context : nullptr} {
    if (source_.kind != SourceKind::structure) {
        fail(CHN_ERR_TYPE, "a batch must be a struct with a field for each column, not ",
             source_.description);
    }
    std::optional<RangeIndex> &index = source_.range_index;
    if (index && match_fields({index->name}, source_)[0]) index.reset();
    if (header != nullptr) {
        match_header(*header);
        return;
    }
    for (size_t i = 0; i < source_.children.size(); i++) {
        const Source &field = source_.children[i];
        if (!is_unnamed_index(field.name))
            targets_.push_back({field.name, in_column(field.name, 0, [&] { return column_type(field); }), i});
    }
    if (index) targets_.push_back({index->name, simple_type(CHN_KIND_INT64), std::nullopt});
}

Block BatchImporter::header() const {
    Block block;
    for (const Target &target : targets_) block.add(target.name, Column(target.type, memory_));
    return block;
}

void BatchImporter::match_header(const Block &header) {
    const std::vector<std::optional<size_t>> fields = match_fields(header.names, source_);
    std::vector<bool> used(source_.children.size());
    for (const std::optional<size_t> &field : fields) {
        if (field) used[*field] = true;
    }
    for (size_t i = 0; i < used.size(); i++) {
        if (!used[i] && !is_unnamed_index(source_.children[i].name))
            fail(CHN_ERR_TYPE, "the Arrow field ", in_quotes(source_.children[i].name),
                 " has no column to go into");
    }
    const std::optional<RangeIndex> &index = source_.range_index;
    for (size_t i = 0; i < fields.size(); i++) {
        if (!fields[i] && !(index && index->name == header.names[i])) {
            fail(CHN_ERR_TYPE, "the Arrow data has no field for the column ", in_quotes(header.names[i]),
                 "; to give it its default, leave it out of the insert's columns");
        }
        targets_.push_back({header.names[i], header.columns[i].type, fields[i]});
    }
    if (!header.columns.empty()) memory_ = header.columns[0].memory();
}

Column BatchImporter::range_column(const TypePtr &type, uint64_t first, size_t count) const {
    const RangeIndex &index = source_.range_index.value();
    if (first > index.rows || count > index.rows - first) fail_range_index(index);
    Column column(type, memory_);
    const auto bad = write_column(column, count, rules_, [&](RowWriter &writer, size_t row) {
        writer.put_int(static_cast<int64_t>(index.start + __int128_t{index.step} * (first + row)));
    });
    if (bad) throw RowError(Error(bad->status, bad->message), bad->row);
    return column;
}

void BatchImporter::check_total(uint64_t rows) const {
    const bool uses_index = std::ranges::any_of(targets_, [](const Target &target) { return !target.field; });
    if (uses_index && rows != source_.range_index.value().rows) fail_range_index(source_.range_index.value());
}

Block BatchImporter::import(const BatchPtr &batch, size_t first, size_t count, uint64_t row_number) const {
    const Slice rows = Slice(source_, batch->get(), first, count).with_nulls(memory_);
    if (const std::optional<size_t> null = rows.first_null()) {
        fail(CHN_ERR_VALUE, "row ", row_number + *null, " is null as a whole");
    }
    const Importing importing{memory_, batch, rules_};
    const auto convert = [&](const Target &target) {
        if (!target.field) return range_column(target.type, row_number, count);
        if (has_variants_as_text(source_.children[*target.field]) &&
            contains_family(*target.type, Family::variant)) {
            fail(CHN_ERR_TYPE,
                 "it was exported as text, which does not tell each value's type: export it with "
                 "the option arrow_lossless=true, or insert the result's own blocks");
        }
        return import_whole_column(importing, rows.field(*target.field), target.type);
    };
    Block block;
    for (const Target &target : targets_)
        block.add(target.name, in_column(target.name, row_number, [&] { return convert(target); }));
    if (rules_.context) block.set_context(rules_.context);
    return block;
}

StreamImporter::StreamImporter(ArrowArrayStream &stream, const Block &header)
    : importer_(*schema_of_stream(stream).get(), &header) {}

BlockPtr StreamImporter::next(ArrowArrayStream &stream) {
    const auto rows_left = [this] {
        return batch_ ? static_cast<size_t>(batch_->get()->length) - batch_rows_taken_ : 0;
    };
    while (rows_left() == 0) {
        batch_.reset();
        ArrowArray array{};
        check_stream_call(stream, stream.get_next(&stream, &array));
        Owned given(array);
        if (!given) {
            importer_.check_total(rows_);
            return nullptr;
        }
        batch_ = std::make_shared<const Owned<ArrowArray>>(std::move(given));
        batch_rows_taken_ = 0;
    }
    const size_t count = std::min(rows_left(), block_rows);
    auto block = std::make_shared<const Block>(importer_.import(batch_, batch_rows_taken_, count, rows_));
    batch_rows_taken_ += count;
    rows_ += count;
    return block;
}

} // namespace chn::arrow
