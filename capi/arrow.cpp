// Arrow for blocks and files.

#include "arrow_source.hpp"
#include "guard.hpp"
#include "handles.hpp"
#include "options_handle.hpp"
#include "reader_handle.hpp"

#include "arrow/import.hpp"

#include <chnative/arrow.h>

using namespace chn;
using namespace chn::capi;
using arrow::Owned;

using ReaderSource = HandleSource<chn_reader, next_block, chn_reader_free>;

chn_status chn_block_export_arrow(const chn_block *block, const chn_options *options, ArrowSchema *schema,
                                  ArrowArray *array, chn_error **error) {
    return guard(error, [&] {
        if (schema != nullptr) *schema = {};
        if (array != nullptr) *array = {};
        const BlockPtr &given = required(block, "block").block;
        const arrow::Field batch = arrow::batch_field(*given, options_or_defaults(options).arrow);
        Owned<ArrowArray> values =
            array != nullptr ? arrow::export_block(batch, given, 0) : Owned<ArrowArray>();
        if (schema != nullptr) *schema = arrow::export_schema(batch).hand_over();
        if (array != nullptr) *array = values.hand_over();
    });
}

chn_status chn_reader_export_arrow(chn_reader *reader, const chn_options *options, ArrowArrayStream *stream,
                                   chn_error **error) {
    return guard(error, [&]() -> chn_status {
        ArrowArrayStream &made = output(stream, "stream");
        BlockPtr first;
        if (next_block(required(reader, "reader"), first) == CHN_AGAIN) return CHN_AGAIN;
        made = ReaderSource::stream_of(*reader, std::move(first),
                                       options != nullptr ? options->options.arrow : arrow_options(*reader));
        return CHN_OK;
    });
}

chn_status chn_arrow_stream_error(const ArrowArrayStream *stream, chn_error **error) {
    return guard(error, [&] { arrow::rethrow_stream_failure(required(stream, "stream")); });
}

chn_status chn_block_import_arrow_schema(const ArrowSchema *schema, chn_block **header, chn_error **error) {
    return guard(error, [&] {
        chn_block *&made = output(header, "header");
        const arrow::BatchImporter importer(required(schema, "schema"), nullptr);
        made = new_handle(std::make_shared<const Block>(importer.header()));
    });
}

chn_status chn_block_import_arrow(const chn_block *header, const ArrowSchema *schema, ArrowArray *array,
                                  uint64_t first_row, chn_block **block, chn_error **error) {
    return guard(error, [&] {
        Owned<ArrowArray> taken = array != nullptr ? Owned(*array) : Owned<ArrowArray>();
        chn_block *&made = output(block, "block");
        if (!taken) fail(CHN_ERR_MISUSE, "the Arrow array is NULL or has been released");
        const arrow::BatchImporter importer(required(schema, "schema"),
                                            header != nullptr ? header->block.get() : nullptr);
        const auto batch = std::make_shared<const Owned<ArrowArray>>(std::move(taken));
        const auto rows = static_cast<size_t>(batch->get()->length);
        made = new_handle(std::make_shared<const Block>(importer.import(batch, 0, rows, first_row)));
    });
}
