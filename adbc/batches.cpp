#include "batches.hpp"

#include <cerrno>

namespace adbc {
namespace {

struct StreamState {
    std::shared_ptr<Batches> batches;
    Status status = Status::ok;
    Owned<CError> error{};
};

StreamState &state_of(const ArrowArrayStream *stream) {
    return *static_cast<StreamState *>(stream->private_data);
}

template <class Body>
int on_stream(ArrowArrayStream *stream, const Body &body) {
    StreamState &state = state_of(stream);
    try {
        if (state.status == Status::ok) body(*state.batches);
    } catch (const std::exception &) {
        state.status = report_current_exception(&state.error);
    }
    switch (state.status) {
    case Status::ok: return 0;
    case Status::cancelled: return ECANCELED;
    case Status::timeout: return ETIMEDOUT;
    default: return EIO;
    }
}

int get_schema(ArrowArrayStream *stream, ArrowSchema *out) {
    return on_stream(stream, [&](Batches &batches) { batches.schema().move_to(*out); });
}

int get_next(ArrowArrayStream *stream, ArrowArray *out) {
    out->release = nullptr;
    return on_stream(stream, [&](Batches &batches) { batches.next().move_to(*out); });
}

const char *get_last_error(ArrowArrayStream *stream) {
    return state_of(stream).error.message;
}

void release_stream(ArrowArrayStream *stream) {
    delete &state_of(stream);
    stream->release = nullptr;
}

} // namespace

Owned<ArrowArrayStream> export_stream(std::shared_ptr<Batches> batches) {
    ArrowArrayStream stream{get_schema, get_next, get_last_error, release_stream,
                            new StreamState{std::move(batches)}};
    return Owned(stream);
}

const CError *error_of_stream(ArrowArrayStream *stream, Status *status) {
    if (stream == nullptr || stream->release != release_stream) return nullptr;
    const StreamState &state = state_of(stream);
    if (status != nullptr) *status = state.status;
    return state.status == Status::ok ? nullptr : &state.error;
}

} // namespace adbc
