#include "guard.hpp"
#include "handles.hpp"
#include "options_handle.hpp"

#include "arrow/export.hpp"

#include <chnative/feed.h>

#include <atomic>
#include <optional>
#include <utility>

using namespace chn;
using namespace chn::capi;

namespace {

// What a feed and its stream share. Either may be freed first.
struct FeedState {
    chn_fill_fn fill = nullptr;
    void *context = nullptr;
    std::atomic<bool> feed_exists{true};
    std::atomic<bool> stream_is_open{true};
    std::optional<BlockPtr> answer; // a null block is the end
    std::optional<std::string> failure;
};

class FeedSource final : public arrow::BlockSource {
public:
    explicit FeedSource(std::shared_ptr<FeedState> state) : state_(std::move(state)) {}
    ~FeedSource() override { state_->stream_is_open = false; }

    chn_status next(BlockPtr &block) override {
        if (!state_->feed_exists) fail(CHN_ERR_CALLBACK, "the stream's feed was freed before the end");
        state_->fill(state_->context);
        if (state_->failure) fail(CHN_ERR_CALLBACK, *state_->failure);
        std::optional<BlockPtr> answer = std::exchange(state_->answer, std::nullopt);
        if (!answer) fail(CHN_ERR_CALLBACK, "the stream's feed gave neither a block nor the end");
        block = std::move(*answer);
        return block ? CHN_OK : CHN_DONE;
    }

private:
    std::shared_ptr<FeedState> state_;
};

} // namespace

struct chn_feed {
    std::shared_ptr<FeedState> state = std::make_shared<FeedState>();
};

chn_status chn_feed_new(const chn_block *header, const chn_options *options, chn_fill_fn fill, void *context,
                        ArrowArrayStream *stream, chn_feed **feed, chn_error **error) {
    return guard(error, [&] {
        chn_feed *&made = output(feed, "feed");
        ArrowArrayStream &exported = output(stream, "stream");
        const Block &given = *required(header, "header").block;
        auto columns = std::make_shared<Block>();
        for (size_t i = 0; i < given.columns.size(); i++) {
            columns->add(given.names[i], Column(given.columns[i].type, nullptr));
        }
        auto owned = std::make_unique<chn_feed>();
        owned->state->fill = &required(fill, "fill");
        owned->state->context = context;
        exported = arrow::export_stream(std::move(columns), options_or_defaults(options).arrow,
                                        std::make_unique<FeedSource>(owned->state));
        made = owned.release();
    });
}

void chn_feed_put(chn_feed *feed, const chn_block *block) {
    if (feed == nullptr) return;
    if (feed->state->answer) return chn_feed_fail(feed, "the stream's feed answered twice in one call");
    feed->state->answer = block != nullptr ? block->block : nullptr;
}

void chn_feed_fail(chn_feed *feed, const char *message) {
    if (feed == nullptr) return;
    // Set first, since the text may not fit in memory.
    std::string &failure = feed->state->failure.emplace();
    guard(nullptr, [&] { failure = message != nullptr ? message : "the stream's feed failed"; });
}

int32_t chn_feed_is_open(const chn_feed *feed) {
    return feed != nullptr && feed->state->stream_is_open ? 1 : 0;
}

void chn_feed_free(chn_feed *feed) {
    if (feed != nullptr) feed->state->feed_exists = false;
    delete feed;
}
