#pragma once

#include "os/resolver.hpp"

namespace chn {

class ListeningSocket {
public:
    explicit ListeningSocket(const Address &address);

    // Null if no client is waiting. It does not block.
    DescriptorPtr accept(Address &client);

    const DescriptorPtr &descriptor() const { return descriptor_; }

private:
    DescriptorPtr descriptor_;
};

} // namespace chn
