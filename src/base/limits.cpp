#include "base/limits.hpp"

#include "base/error.hpp"

namespace chn {

void fail_limit(std::string_view what, uint64_t value, std::string_view option, uint64_t limit) {
    fail(CHN_ERR_LIMIT, what, " is ", value, ", above the limit ", option, "=", limit);
}

void Budget::refuse() const {
    fail(CHN_ERR_LIMIT, "the decoded block would be larger than the limit max_block_bytes=", limit_);
}

} // namespace chn
