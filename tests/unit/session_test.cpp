// The native session against real servers, and against faults in what they were recorded to send.

#include "compress/frame.hpp"
#include "conversation.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <numeric>

namespace chn::test {
namespace {

struct Wiring {
    const char *name;
    const char *server;
    std::optional<CompressionMethod> compression;
    bool chunked = false;

    SessionConfig config() const {
        SessionConfig config;
        config.client_name = "session test";
        if (compression) config.compression = Compression{*compression};
        if (chunked) config.send_chunking = config.receive_chunking = Chunking::chunked;
        // A changed count must not cost gigabytes.
        config.limits.max_block_bytes = config.limits.max_frame_bytes = 32 << 20;
        return config;
    }
};

void PrintTo(const Wiring &wiring, std::ostream *out) {
    *out << wiring.name;
}

const Wiring wirings[] = {
    {"Old", "CHN_TEST_URL_18_16", std::nullopt},
    {"OldLz4", "CHN_TEST_URL_18_16", CompressionMethod::lz4},
    {"MiddleZstd", "CHN_TEST_URL_26_7", CompressionMethod::zstd},
    {"Newest", "CHN_TEST_URL_26_9", std::nullopt},
    {"NewestLz4Chunked", "CHN_TEST_URL_26_9", CompressionMethod::lz4, true},
};

constexpr const char *create_table = "CREATE TEMPORARY TABLE t (n UInt64, s String)";

std::vector<uint64_t> numbers_below(size_t count) {
    std::vector<uint64_t> numbers(count);
    std::iota(numbers.begin(), numbers.end(), 0);
    return numbers;
}

class RealSession : public testing::TestWithParam<Wiring> {
protected:
    RealPeer peer{GetParam().server};
    Conversation talk{peer, GetParam().config()};
};

TEST_P(RealSession, ReadsBackWhatItInserts) {
    const std::string zone = talk.session().server().time_zone;
    EXPECT_EQ(talk.query("SELECT toUInt64(timezone() = '" + zone + "')").numbers(), std::vector<uint64_t>{1});
    EXPECT_EQ(talk.session().server().chunked_receive, GetParam().chunked);
    talk.query(create_table);
    talk.insert("INSERT INTO t VALUES", {counting_block(0, 150'000), counting_block(150'000, 1)});
    const Answer answer = talk.query("SELECT n, s FROM t WHERE s = toString(n) ORDER BY n");
    EXPECT_EQ(answer.count(CHN_EVENT_HEADER), 1);
    EXPECT_TRUE(answer.numbers() == numbers_below(150'001));
    EXPECT_EQ(answer.state->progress.read_rows, 150'001);
}

TEST_P(RealSession, GoesOnAfterAnException) {
    const Error error = error_of([&] { talk.query("SELECT * FROM system.no_such_table"); });
    ASSERT_EQ(error.status, CHN_ERR_SERVER) << error.message;
    EXPECT_EQ(error.exceptions.at(0).code, 60);
    EXPECT_TRUE(talk.session().protocol().is_idle());
    EXPECT_TRUE(talk.session().protocol().needs_ping());
    talk.ping();
    EXPECT_FALSE(talk.session().protocol().needs_ping());
    EXPECT_EQ(talk.query("SELECT * FROM numbers(3)").numbers(), numbers_below(3));
}

TEST_P(RealSession, GoesOnAfterStoppingAnEndlessQuery) {
    Request request;
    request.sql = "SELECT number FROM system.numbers WHERE NOT sleep(0.01) SETTINGS max_block_size = 10";
    Answer answer = talk.start(request);
    talk.pull(answer, CHN_EVENT_DATA);
    ASSERT_TRUE(talk.session().cancel());
    talk.pull(answer);
    EXPECT_EQ(answer.count(CHN_EVENT_DATA), 1);
    EXPECT_EQ(talk.query("SELECT * FROM numbers(3)").numbers(), numbers_below(3));
}

INSTANTIATE_TEST_SUITE_P(, RealSession, testing::ValuesIn(wirings), testing::PrintToStringParamName());

enum class Exchange : uint8_t { select, insert };

// Each test records a real server, from its Hello to its last packet.
class RecordedSession : public testing::TestWithParam<std::tuple<Wiring, Exchange>> {
protected:
    RecordedSession() {
        RealPeer peer(wiring.server);
        whole = play(peer);
        recording = peer.recording;
        size = recording.bytes.size();
    }

    Answer play(Peer &peer) const {
        Conversation talk(peer, wiring.config());
        if (exchange == Exchange::select) {
            return talk.query("SELECT number, toString(number), [nullIf(number, 2)] FROM numbers(6) "
                              "GROUP BY number WITH TOTALS ORDER BY number",
                              {{"max_block_size", "2"}, {"extremes", "1"}});
        }
        talk.query(create_table);
        return talk.insert("INSERT INTO t VALUES", {counting_block(0, 3), counting_block(3, 3)});
    }

    Error replay(Peer &peer) const {
        return error_of([&] { play(peer); });
    }

    // For each byte, whether it lies in a compression frame.
    std::vector<bool> framed_bytes() const {
        std::vector<bool> framed(size);
        const Bytes bytes = as_bytes(recording.bytes);
        for (size_t start = 0; start + FrameHeader::size <= size; start++) {
            const size_t length = FrameHeader::peek(&bytes[start]).frame_size;
            if (length < FrameHeader::size || length > size - start) continue;
            if (!checksum_matches(bytes.subspan(start, length))) continue;
            std::fill_n(framed.begin() + static_cast<ptrdiff_t>(start), length, true);
        }
        return framed;
    }

    const Wiring wiring = std::get<Wiring>(GetParam());
    const Exchange exchange = std::get<Exchange>(GetParam());
    Answer whole;
    Recording recording;
    size_t size = 0;
};

TEST_P(RecordedSession, GivesTheSameHoweverTheBytesAreSplit) {
    EXPECT_EQ(whole.numbers(), numbers_below(exchange == Exchange::select ? 6 : 0));
    for (const size_t most : {1, 2, 3, 5, 17, 100}) {
        ReplayPeer peer(recording, size, ReplayPeer::Ending::stall, most);
        const Answer answer = play(peer);
        EXPECT_EQ(answer.numbers(), whole.numbers());
        EXPECT_EQ(answer.events.size(), whole.events.size());
        EXPECT_EQ(peer.now, 0);
    }
}

TEST_P(RecordedSession, ACutAtAnyByteIsAnError) {
    for (size_t cut = 0; cut < size; cut++) {
        ReplayPeer peer(recording, cut, ReplayPeer::Ending::close);
        const Error error = replay(peer);
        ASSERT_EQ(error.status, CHN_ERR_NETWORK) << "at " << cut << ": " << error.message;
    }
}

TEST_P(RecordedSession, AStallAtAnyByteTimesOut) {
    for (size_t stall = 0; stall < size; stall++) {
        ReplayPeer peer(recording, stall, ReplayPeer::Ending::stall);
        const Error error = replay(peer);
        ASSERT_EQ(error.status, CHN_ERR_TIMEOUT) << "at " << stall << ": " << error.message;
        const bool greeted = error.message.find("handshake_timeout_ms") == std::string::npos;
        ASSERT_EQ(peer.now, greeted ? Conversation::timeouts.receive : Conversation::timeouts.handshake);
    }
}

TEST_P(RecordedSession, APeerThatStopsReadingAtAnyByteTimesOut) {
    ReplayPeer eager(recording, size, ReplayPeer::Ending::stall);
    play(eager);
    for (size_t room = 0; room < eager.sent; room++) {
        ReplayPeer peer(recording, size, ReplayPeer::Ending::stall);
        peer.room = room;
        const Error error = replay(peer);
        ASSERT_EQ(error.status, CHN_ERR_TIMEOUT) << "at " << room << ": " << error.message;
        const bool greeted = error.message.find("handshake_timeout_ms") == std::string::npos;
        ASSERT_EQ(peer.now, greeted ? Conversation::timeouts.send : Conversation::timeouts.handshake);
    }
}

TEST_P(RecordedSession, AChangedByteIsCaughtInAFrameAndSurvivedElsewhere) {
    const std::vector<bool> framed = framed_bytes();
    ASSERT_EQ(std::ranges::count(framed, true) != 0, wiring.compression.has_value());
    for (size_t place = 0; place < size; place++) {
        const char original = recording.bytes[place];
        for (const int flipped : {0x01, 0xFF}) {
            recording.bytes[place] = static_cast<char>(original ^ flipped);
            ReplayPeer peer(recording, size, ReplayPeer::Ending::close);
            const Error error = replay(peer);
            ASSERT_NE(error.status, CHN_ERR_INTERNAL) << "at " << place << ": " << error.message;
            ASSERT_TRUE(error.status != CHN_OK || !framed[place]) << "at " << place;
        }
        recording.bytes[place] = original;
    }
}

INSTANTIATE_TEST_SUITE_P(, RecordedSession,
                         testing::Combine(testing::ValuesIn(wirings),
                                          testing::Values(Exchange::select, Exchange::insert)),
                         [](const auto &row) {
                             const bool selects = std::get<Exchange>(row.param) == Exchange::select;
                             return concat(std::get<Wiring>(row.param).name, selects ? "Select" : "Insert");
                         });

} // namespace
} // namespace chn::test
