#include "conversation.hpp"

#include "environment.hpp"
#include "os/wait.hpp"
#include "tcp/tcp_protocol.hpp"

#include <algorithm>

namespace chn::test {
namespace {

size_t fill_space(ReceiveSpace space, std::string_view bytes) {
    const size_t direct = std::min(bytes.size(), space.direct.size());
    const size_t staged = std::min(bytes.size() - direct, space.staging.size());
    copy_bytes(space.direct.data(), bytes.data(), direct);
    copy_bytes(space.staging.data(), bytes.data() + direct, staged);
    return direct + staged;
}

Address address_of(const std::string &url) {
    const auto port = static_cast<uint16_t>(std::stoi(url.substr(url.rfind(':') + 1)));
    return Lookup({"127.0.0.1", port}).addresses().front();
}

} // namespace

RealPeer::RealPeer(const char *variable) : socket_(address_of(server_url(variable)), 0) {
    while (!socket_.connected()) wait_for(CHN_WANT_WRITE);
}

Transport::Received RealPeer::receive(ReceiveSpace space) {
    std::string bytes(space.direct.size() + space.staging.size(), '\0');
    const auto [count, is_closed] =
        socket_.receive({{}, {reinterpret_cast<uint8_t *>(bytes.data()), bytes.size()}});
    if (count == 0) return {0, is_closed};
    bytes.resize(count);
    recording.bytes += bytes;
    recording.parts.push_back({sent_, recording.bytes.size()});
    return {fill_space(space, bytes), false};
}

size_t RealPeer::send(std::span<const Bytes> pieces) {
    const size_t taken = socket_.send(pieces.first(1));
    sent_ += taken;
    return taken;
}

void RealPeer::wait_for(int32_t wants) const {
    const Instant end_of_patience = monotonic_now() + 120'000;
    block_on({{socket_.descriptor(), wants}}, end_of_patience);
    if (monotonic_now() >= end_of_patience) throw std::runtime_error("the server hangs");
}

Instant RealPeer::wait(const Step &step) {
    if (step.deadline > 0) wait_for(CHN_WANT_READ | (step.wants_write ? CHN_WANT_WRITE : 0));
    return 0;
}

Transport::Received ReplayPeer::receive(ReceiveSpace space) {
    if (given_ == size_) return {0, ending_ == Ending::close};
    size_t due = given_;
    for (const Recording::Part &part : recording_.parts) {
        if (part.after_sent <= sent) due = std::min(part.end, size_);
    }
    const std::string_view bytes = std::string_view(recording_.bytes).substr(given_, due - given_);
    const size_t count = fill_space(space, bytes.substr(0, most_));
    given_ += count;
    return {count, false};
}

size_t ReplayPeer::send(std::span<const Bytes> pieces) {
    const size_t count = std::min({pieces[0].size(), most_, room});
    room -= count;
    sent += count;
    return count;
}

Instant ReplayPeer::wait(const Step &step) {
    if (step.deadline == never) throw std::runtime_error("the link would wait for ever");
    return now = step.deadline;
}

std::vector<uint64_t> Answer::numbers() const {
    std::vector<uint64_t> all;
    for (const Event &event : events) {
        if (event.kind != CHN_EVENT_DATA) continue;
        const Column &column = event.block->columns.at(0);
        if (column.width != sizeof(uint64_t)) throw std::runtime_error("the first column is not UInt64");
        all.insert(all.end(), column.values.as<uint64_t>(), column.values.as<uint64_t>() + column.rows);
    }
    return all;
}

size_t Answer::count(chn_event kind) const {
    return static_cast<size_t>(std::ranges::count(events, kind, &Event::kind));
}

Conversation::Conversation(Peer &peer, const SessionConfig &config)
    : peer_(peer),
      session_(std::make_unique<Session>(make_tcp_protocol(config), config, std::vector<Setting>())),
      link_(*session_, peer, timeouts) {
    Answer nothing;
    pull(nothing);
}

Answer Conversation::query(std::string sql, std::vector<Setting> settings) {
    Request request;
    request.sql = std::move(sql);
    request.settings = std::move(settings);
    Answer answer = start(std::move(request));
    pull(answer);
    return answer;
}

Answer Conversation::insert(std::string sql, const std::vector<BlockPtr> &blocks) {
    Request request;
    request.sql = std::move(sql);
    request.is_insert = true;
    Answer answer = start(std::move(request));
    for (const BlockPtr &block : blocks) {
        pull(answer, CHN_EVENT_WRITABLE);
        session_->write_block(session_->check_block(block));
    }
    pull(answer, CHN_EVENT_WRITABLE);
    session_->write_end();
    pull(answer);
    return answer;
}

void Conversation::ping() {
    session_->protocol().start_ping();
    Answer nothing;
    pull(nothing);
}

Answer Conversation::start(Request request) {
    Answer answer;
    session_->start_query(std::make_shared<Request>(std::move(request)), answer.state);
    return answer;
}

void Conversation::pull(Answer &answer, chn_event stop) {
    for (;;) {
        const Step step = link_.step(now_, CHN_EVENT_ALL);
        if (step.outcome == Advance::finished) return;
        if (step.outcome == Advance::needs_io) {
            now_ = peer_.wait(step);
            continue;
        }
        answer.events.push_back(step.event);
        if (step.event.kind == stop) return;
    }
}

BlockPtr counting_block(uint64_t first, uint64_t rows) {
    Column numbers(simple_type(CHN_KIND_UINT64), nullptr);
    Column texts(simple_type(CHN_KIND_STRING), nullptr);
    for (uint64_t number = first; number < first + rows; number++) {
        numbers.values.push(number);
        texts.push_string(std::to_string(number));
    }
    numbers.rows = rows;
    auto block = std::make_shared<Block>();
    block->add("n", std::move(numbers));
    block->add("s", std::move(texts));
    return block;
}

} // namespace chn::test
