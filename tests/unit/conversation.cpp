#include "conversation.hpp"

#include "environment.hpp"
#include "tcp/tcp_protocol.hpp"

#include <netinet/in.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>

namespace chn::test {
namespace {

size_t fill_space(ReceiveSpace space, std::string_view bytes) {
    const size_t direct = std::min(bytes.size(), space.direct.size());
    const size_t staged = std::min(bytes.size() - direct, space.staging.size());
    copy_bytes(space.direct.data(), bytes.data(), direct);
    copy_bytes(space.staging.data(), bytes.data() + direct, staged);
    return direct + staged;
}

} // namespace

RealPeer::RealPeer(const char *variable) : socket_(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)) {
    const std::string url = server_url(variable);
    sockaddr_in address{};
    address.sin_family = AF_INET;
    address.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
    address.sin_port = htons(static_cast<uint16_t>(std::stoi(url.substr(url.rfind(':') + 1))));
    if (connect(socket_, reinterpret_cast<sockaddr *>(&address), sizeof address) != 0) {
        close(socket_);
        throw std::runtime_error("cannot connect to " + url);
    }
}

RealPeer::~RealPeer() {
    close(socket_);
}

Transport::Received RealPeer::receive(ReceiveSpace space) {
    std::string bytes(space.direct.size() + space.staging.size(), '\0');
    const ssize_t count = recv(socket_, bytes.data(), bytes.size(), MSG_DONTWAIT);
    if (count < 0 && errno != EAGAIN) fail(CHN_ERR_NETWORK, "recv failed with errno ", errno);
    if (count <= 0) return {0, count == 0};
    bytes.resize(static_cast<size_t>(count));
    recording.bytes += bytes;
    recording.parts.push_back({sent_, recording.bytes.size()});
    return {fill_space(space, bytes), false};
}

size_t RealPeer::send(std::span<const Bytes> pieces) {
    const ssize_t count = ::send(socket_, pieces[0].data(), pieces[0].size(), MSG_DONTWAIT | MSG_NOSIGNAL);
    if (count < 0 && errno != EAGAIN) fail(CHN_ERR_NETWORK, "send failed with errno ", errno);
    const size_t taken = count < 0 ? 0 : static_cast<size_t>(count);
    sent_ += taken;
    return taken;
}

Instant RealPeer::wait(const Step &step) {
    constexpr int patience_ms = 120'000;
    pollfd watched{socket_, static_cast<short>(POLLIN | (step.wants_write ? POLLOUT : 0)), 0};
    if (step.deadline > 0 && poll(&watched, 1, patience_ms) == 0)
        throw std::runtime_error("the server hangs");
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
