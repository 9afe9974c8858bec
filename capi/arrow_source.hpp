#pragma once

#include "arrow/export.hpp"

namespace chn::capi {

// A result or a reader, as the source of an exported stream.
template <class Handle, chn_status (*Next)(Handle &, BlockPtr &), void (*Free)(Handle *)>
class HandleSource final : public arrow::BlockSource {
public:
    ~HandleSource() override { Free(handle_); }
    chn_status next(BlockPtr &block) override { return Next(*handle_, block); }

    // Takes over the handle only if nothing fails. With no `first`, the stream has no columns.
    static ArrowArrayStream stream_of(Handle &handle, BlockPtr first, const arrow::ExportOptions &options) {
        auto source = std::make_unique<HandleSource>();
        HandleSource &kept = *source;
        if (!first) first = std::make_shared<const Block>();
        const ArrowArrayStream stream = arrow::export_stream(std::move(first), options, std::move(source));
        kept.handle_ = &handle;
        return stream;
    }

private:
    Handle *handle_ = nullptr;
};

} // namespace chn::capi
