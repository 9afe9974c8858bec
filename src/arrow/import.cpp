#include "arrow/import.hpp"

#include "arrow/import_column.hpp"
#include "arrow/metadata.hpp"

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

} // namespace

BatchImporter::BatchImporter(const ArrowSchema &schema, const Block *header) : source_(parse_schema(schema)) {
    if (source_.kind != SourceKind::structure) {
        fail(CHN_ERR_TYPE, "a batch must be a struct with a field for each column, not ",
             source_.description);
    }
    if (header != nullptr) {
        match_header(*header);
        return;
    }
    for (const Source &field : source_.children) {
        targets_.push_back(
            {field.name, in_column(field.name, 0, [&] { return column_type(field); }), targets_.size()});
    }
}

void BatchImporter::match_header(const Block &header) {
    const std::vector<std::optional<size_t>> fields = match_fields(header.names, source_);
    std::vector<bool> used(source_.children.size());
    for (const std::optional<size_t> &field : fields) {
        if (field) used[*field] = true;
    }
    for (size_t i = 0; i < used.size(); i++) {
        if (!used[i])
            fail(CHN_ERR_TYPE, "the Arrow field ", in_quotes(source_.children[i].name),
                 " has no column to go into");
    }
    for (size_t i = 0; i < fields.size(); i++) {
        if (!fields[i]) {
            fail(CHN_ERR_TYPE, "the Arrow data has no field for the column ", in_quotes(header.names[i]),
                 "; to give it its default, leave it out of the insert's columns");
        }
        targets_.push_back({header.names[i], header.columns[i].type, *fields[i]});
    }
    if (!header.columns.empty()) memory_ = header.columns[0].memory();
}

Block BatchImporter::import(const BatchPtr &batch, size_t first, size_t count, uint64_t row_number) const {
    const Slice rows = Slice(source_, batch->get(), first, count).with_nulls(memory_);
    if (const std::optional<size_t> null = rows.first_null()) {
        fail(CHN_ERR_VALUE, "row ", row_number + *null, " is null as a whole");
    }
    Block block;
    for (const Target &target : targets_) {
        const std::string &exported_as = source_.children[target.field].type_name;
        const Importing importing{memory_, batch,
                                  !exported_as.empty() && exported_as == arrow_name(target.type->name())};
        block.add(target.name, in_column(target.name, row_number, [&] {
                      return import_column(importing, rows.field(target.field), target.type);
                  }));
    }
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
        if (!given) return nullptr;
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
