// Arrow for results and inserts.

#include "arrow_source.hpp"
#include "client_handles.hpp"
#include "guard.hpp"
#include "options_handle.hpp"

#include "arrow/import.hpp"

#include <chnative/arrow.h>

using namespace chn;
using namespace chn::capi;

// A stream's place, between calls that end in CHN_AGAIN.
struct chn::capi::ArrowInsert {
    const void *stream_data;
    arrow::StreamImporter importer;
    BlockPtr unsent = nullptr;
};

namespace {

using ResultSource = HandleSource<chn_result, next_block, chn_result_free>;

// A refusal by the importer leaves the insert as it was.
template <class Import>
auto importing(const chn_insert &insert, const Import &step) try {
    return step();
} catch (Error &error) {
    error.connection_alive = insert.result.connection != nullptr;
    error.retry_safe = insert.rows == 0;
    throw;
}

chn_status write_stream(chn_insert &insert, ArrowArrayStream &stream, ArrowInsert &progress) {
    const auto next_block = [&] { return progress.importer.next(stream); };
    while (progress.unsent || (progress.unsent = importing(insert, next_block))) {
        if (write_block(insert, progress.unsent) == CHN_AGAIN) return CHN_AGAIN;
        progress.unsent.reset();
        // A server that keeps up never makes the caller wait, and the stream may have no end.
        if (insert.result.connection && insert.result.connection->limits_its_waits()) return CHN_AGAIN;
    }
    return CHN_OK;
}

} // namespace

chn_status chn_result_export_arrow(chn_result *result, const chn_options *options, ArrowArrayStream *stream,
                                   chn_error **error) {
    return guard(error, [&]() -> chn_status {
        ArrowArrayStream &made = output(stream, "stream");
        if (required(result, "result").operation->kind == Operation::Kind::insert) {
            fail(CHN_ERR_MISUSE, "an insert takes blocks, and gives none");
        }
        BlockPtr header;
        if (result_header(*result, header) == CHN_AGAIN) return CHN_AGAIN;
        made = ResultSource::stream_of(*result, std::move(header),
                                       options != nullptr ? options->options.arrow : result->arrow);
        return CHN_OK;
    });
}

chn_status chn_insert_write_arrow(chn_insert *insert, ArrowArrayStream *stream, chn_error **error) {
    return guard(error, [&]() -> chn_status {
        ArrowArrayStream &source = required(stream, "stream");
        if (source.release == nullptr) fail(CHN_ERR_MISUSE, "the Arrow stream has been released");
        if (required(insert, "insert").arrow && insert->arrow->stream_data != source.private_data) {
            fail(CHN_ERR_MISUSE, "after CHN_AGAIN, the same Arrow stream must be passed again");
        }
        // Any outcome but CHN_AGAIN is the end of this stream.
        std::shared_ptr<ArrowInsert> progress = std::move(insert->arrow);
        if (!progress) {
            BlockPtr header;
            if (result_header(insert->result, header) == CHN_AGAIN) return CHN_AGAIN;
            if (!header) fail(CHN_ERR_MISUSE, "the insert has ended, and takes no more rows");
            progress = importing(*insert, [&] {
                return std::make_shared<ArrowInsert>(ArrowInsert{source.private_data, {source, *header}});
            });
        }
        const chn_status status = write_stream(*insert, source, *progress);
        if (status == CHN_AGAIN) insert->arrow = std::move(progress);
        return status;
    });
}
