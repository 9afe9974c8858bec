// Arrow for results and inserts.

#include "arrow_source.hpp"
#include "client_handles.hpp"
#include "guard.hpp"
#include "options_handle.hpp"

#include <chnative/arrow.h>

using namespace chn;
using namespace chn::capi;

namespace {

chn_status next_result_block(chn_result &result, BlockPtr &block) {
    return result.next_block(block);
}

using ResultSource = HandleSource<chn_result, next_result_block, chn_result_free>;

} // namespace

chn_status chn_result_export_arrow(chn_result *result, const chn_options *options, ArrowArrayStream *stream,
                                   chn_error **error) {
    return guard(error, [&]() -> chn_status {
        ArrowArrayStream &made = output(stream, "stream");
        if (required(result, "result").is_insert()) {
            fail(CHN_ERR_MISUSE, "an insert takes blocks, and gives none");
        }
        BlockPtr header;
        if (result->header(header) == CHN_AGAIN) return CHN_AGAIN;
        made = ResultSource::stream_of(*result, std::move(header),
                                       options != nullptr ? options->options.arrow : result->arrow_options());
        return CHN_OK;
    });
}

chn_status chn_insert_write_arrow(chn_insert *insert, ArrowArrayStream *stream, chn_error **error) {
    return guard(error,
                 [&] { return required(insert, "insert").result.write_arrow(required(stream, "stream")); });
}
