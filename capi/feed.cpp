#include "guard.hpp"
#include "handles.hpp"
#include "options_handle.hpp"

#include "arrow/feed.hpp"

using namespace chn;
using namespace chn::capi;

struct chn_feed {
    chn_feed(chn_fill_fn fill, void *context) : feed(fill, context) {}

    arrow::Feed feed;
};

chn_status chn_feed_new(const chn_block *header, const chn_options *options, chn_fill_fn fill, void *context,
                        ArrowArrayStream *stream, chn_feed **feed, chn_error **error) {
    return guard(error, [&] {
        chn_feed *&made = output(feed, "feed");
        ArrowArrayStream &exported = output(stream, "stream");
        const Block &columns = *required(header, "header").block;
        auto owned = std::make_unique<chn_feed>(&required(fill, "fill"), context);
        exported = owned->feed.open_stream(columns, options_or_defaults(options).arrow);
        made = owned.release();
    });
}

void chn_feed_put(chn_feed *feed, const chn_block *block) {
    if (feed != nullptr) feed->feed.put(block != nullptr ? block->block : nullptr);
}

void chn_feed_fail(chn_feed *feed, const char *message) {
    if (feed != nullptr) feed->feed.put_failure(message);
}

int32_t chn_feed_is_open(const chn_feed *feed) {
    return feed != nullptr && feed->feed.stream_is_open() ? 1 : 0;
}

void chn_feed_free(chn_feed *feed) {
    delete feed;
}
