#include "http/body_reader.hpp"

namespace chn {
namespace {

// Copying a shorter chunk costs less than the receive that it would take on its own.
constexpr uint64_t shortest_direct_run = uint64_t{64} << 10;
constexpr size_t read_for_head = size_t{8} << 10;
constexpr size_t read_for_chunk_line = 256;
constexpr size_t read_for_short_runs = size_t{120} << 10;

MutableBytes at_most(MutableBytes bytes, uint64_t count) {
    return bytes.first(std::min<uint64_t>(bytes.size(), count));
}

} // namespace

MutableBytes BodyReader::wire_space() {
    if (parser_.head() == nullptr) return wire_.claim(std::max(read_for_head, wire_.available()));
    return wire_.claim(long_runs_ ? read_for_chunk_line : read_for_short_runs);
}

ReceiveSpace BodyReader::space() {
    offered_ = {};
    const uint64_t ahead = has_unread() ? 0 : parser_.body_ahead();
    if (ahead == 0) return {{}, wire_space()};

    const ReceiveSpace wanted = body_->space();
    const MutableBytes first = wanted.direct.empty() ? wanted.staging : wanted.direct;
    if (ahead <= first.size()) {
        offered_.direct = first.first(ahead);
        return {offered_.direct, wire_space()};
    }
    offered_ = {wanted.direct, at_most(wanted.staging, ahead - wanted.direct.size())};
    return offered_;
}

void BodyReader::commit(size_t count) {
    size_t landed = 0;
    for (const MutableBytes offered : {offered_.direct, offered_.staging}) {
        const Bytes run = at_most(offered, count - landed);
        if (run.empty()) continue;
        parser_.parse(run);
        if (watch_ != nullptr) watch_->observe(run);
        landed += run.size();
    }
    if (landed != 0) body_->commit(landed);
    wire_.commit_claim(count - landed);
}

bool BodyReader::pump() {
    const ResponseParser::Parsed parsed = parser_.parse(wire_.bytes());
    if (parsed.is_body) {
        const Bytes run = wire_.bytes().first(parsed.count);
        if (watch_ != nullptr) watch_->observe(run);
        body_->feed(run);
    } else if (parsed.count != 0) {
        // One short chunk, such as the end of a block, often lies between long ones.
        const bool is_long = parser_.body_ahead() >= shortest_direct_run;
        long_runs_ = is_long || last_was_long_;
        last_was_long_ = is_long;
    }
    wire_.consume(parsed.count);
    return parsed.count != 0;
}

} // namespace chn
