#pragma once

#include "session/transport.hpp"

#include <chnative/base.h>

namespace chn {

// The caller's own transport.
class CallbackTransport final : public Transport {
public:
    CallbackTransport(chn_read_fn read, chn_write_fn write, std::shared_ptr<void> context)
        : read_(read), write_(write), context_(std::move(context)) {}

    Received receive(ReceiveSpace space) override;
    size_t send(std::span<const Bytes> pieces) override;

private:
    chn_read_fn read_;
    chn_write_fn write_;
    std::shared_ptr<void> context_;
};

} // namespace chn
