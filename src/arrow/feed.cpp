#include "arrow/feed.hpp"

#include "base/error.hpp"

#include <atomic>
#include <optional>
#include <utility>

namespace chn::arrow {

struct FeedState {
    chn_fill_fn fill = nullptr;
    void *context = nullptr;
    std::atomic<bool> feed_exists{true};
    std::atomic<bool> stream_is_open{true};
    std::optional<BlockPtr> answer;
    std::optional<std::string> failure;
};

namespace {

class FeedSource final : public BlockSource {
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

Feed::Feed(chn_fill_fn fill, void *context) : state_(std::make_shared<FeedState>()) {
    state_->fill = fill;
    state_->context = context;
}

Feed::~Feed() {
    state_->feed_exists = false;
}

ArrowArrayStream Feed::open_stream(const Block &header, const ExportOptions &options) {
    auto columns = std::make_shared<Block>();
    for (size_t i = 0; i < header.columns.size(); i++)
        columns->add(header.names[i], Column(header.columns[i].type, nullptr));
    return export_stream(std::move(columns), options, std::make_unique<FeedSource>(state_));
}

bool Feed::stream_is_open() const {
    return state_->stream_is_open;
}

void Feed::put(BlockPtr block) noexcept {
    if (state_->answer) return put_failure("the stream's feed answered twice in one call");
    state_->answer = std::move(block);
}

void Feed::put_failure(const char *message) noexcept {
    try {
        state_->failure = message != nullptr ? message : "the stream's feed failed";
    } catch (const std::bad_alloc &) {
        state_->failure.emplace();
    }
}

} // namespace chn::arrow
