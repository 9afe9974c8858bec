#pragma once

// An Arrow stream whose blocks come from a caller's function. The feed and its stream may be freed in either
// order.

#include "arrow/export.hpp"

#include <chnative/feed.h>

namespace chn::arrow {

struct FeedState;

class Feed {
public:
    Feed(chn_fill_fn fill, void *context);
    Feed(const Feed &) = delete;
    ~Feed();

    // It has the columns of `header`, and none of its rows.
    ArrowArrayStream open_stream(const Block &header, const ExportOptions &options);
    bool stream_is_open() const;

    // The two answers to a call of `fill`. A null block is the end.
    void put(BlockPtr block) noexcept;
    void put_failure(const char *message) noexcept;

private:
    std::shared_ptr<FeedState> state_;
};

} // namespace chn::arrow
