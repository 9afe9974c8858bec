#include "native/block_info.hpp"

#include "base/error.hpp"

namespace chn {
namespace {

enum : uint8_t { end_field = 0, overflows_field = 1, bucket_field = 2, out_of_order_field = 3 };

} // namespace

Task<> read_block_info(Input &in, BlockInfo &info, Budget &budget) {
    for (uint64_t previous = end_field;;) {
        const uint64_t field = co_await in.varuint();
        if (field == end_field) co_return;
        if (field > out_of_order_field || field <= previous) {
            fail(CHN_ERR_FORMAT, "BlockInfo has an unknown or repeated field ", field);
        }
        previous = field;
        if (field == overflows_field) {
            const uint8_t flag = co_await in.fixed<uint8_t>();
            info.is_overflows = flag != 0;
        } else if (field == bucket_field) {
            const int32_t bucket = co_await in.fixed<int32_t>();
            info.bucket = bucket;
        } else {
            const uint64_t count = co_await in.varuint();
            budget.charge(count, sizeof(int32_t));
            while (info.out_of_order_buckets.size() < count) {
                const int32_t bucket = co_await in.fixed<int32_t>();
                info.out_of_order_buckets.push_back(bucket);
            }
        }
    }
}

void write_block_info(Output &out, const BlockInfo &info, Revision revision) {
    if (!revision.has(Gate::block_info)) return;
    out.varuint(overflows_field);
    out.fixed<uint8_t>(info.is_overflows);
    out.varuint(bucket_field);
    out.fixed(info.bucket);
    if (revision.has(Gate::out_of_order_buckets)) {
        out.varuint(out_of_order_field);
        out.varuint(info.out_of_order_buckets.size());
        for (const int32_t bucket : info.out_of_order_buckets) out.fixed(bucket);
    }
    out.varuint(end_field);
}

} // namespace chn
