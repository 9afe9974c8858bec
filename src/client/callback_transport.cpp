#include "client/callback_transport.hpp"

#include "base/callback.hpp"

namespace chn {

Transport::Received CallbackTransport::receive(ReceiveSpace space) {
    const MutableBytes room = space.direct.empty() ? space.staging : space.direct;
    size_t count = 0;
    const chn_status status = read_(context_.get(), room.data(), room.size(), &count);
    if (status == CHN_AGAIN || status == CHN_DONE) return {0, status == CHN_DONE};
    check_transfer("read", status, count, room.size());
    return {count, false};
}

size_t CallbackTransport::send(std::span<const Bytes> pieces) {
    size_t total = 0;
    for (const Bytes piece : pieces) {
        if (piece.empty()) continue;
        size_t count = 0;
        const chn_status status = write_(context_.get(), piece.data(), piece.size(), &count);
        if (status == CHN_AGAIN) break;
        check_transfer("write", status, count, piece.size());
        total += count;
        if (count < piece.size()) break;
    }
    return total;
}

} // namespace chn
