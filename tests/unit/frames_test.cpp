#include "base/error.hpp"
#include "column_bytes.hpp"
#include "compress/codec.hpp"
#include "compress/frame_reader.hpp"
#include "compress/frame_writer.hpp"

#include <gtest/gtest.h>

#include <dirent.h>
#ifdef __linux__
#include <sys/wait.h>
#include <unistd.h>
#endif

#include <csignal>
#include <fstream>
#include <memory>
#include <set>

namespace chn {
namespace {

using FrameBytes = std::vector<uint8_t>;

constexpr std::array every_method = {CompressionMethod::stored, CompressionMethod::lz4,
                                     CompressionMethod::lz4hc, CompressionMethod::zstd};

// Pieces of many sizes, some copied and some borrowed.
Task<> write_in_pieces(Output &out, Bytes bytes) {
    std::mt19937_64 random(bytes.size());
    while (!bytes.empty()) {
        co_await out.room();
        const Bytes piece =
            bytes.first(std::min<size_t>(bytes.size(), 1 + random() % (size_t{1} << (6 + random() % 16))));
        if (random() % 2 == 0) {
            out.write(piece);
        } else {
            out.borrow(piece, nullptr);
        }
        bytes = bytes.subspan(piece.size());
    }
}

FrameBytes framed(Bytes plain, const Compression &compression) {
    const auto memory = std::make_shared<Memory>();
    FrameWriter writer(compression, memory);
    Output wire(memory);
    Buffer sent;
    Task<> pieces = write_in_pieces(writer.plain(), plain);
    Task<> driver = writer.drive(wire, pieces);
    do {
        EXPECT_LT(wire.pending(), Output::high_water + frame_bound(1 << 20));
        wire.move_to(sent);
    } while (wire.resume());
    driver.take();
    pieces.take();
    return {sent.data(), sent.data() + sent.size()};
}

FrameBytes one_frame(Bytes plain, CompressionMethod method) {
    FrameBytes frame(frame_bound(plain.size()));
    frame.resize(Codec().encode({method}, plain, frame.data()));
    return frame;
}

// Alternates between reading in place and straight into the result, as strings and numbers do.
Task<> read_in_pieces(Input &in, Buffer &to, size_t size) {
    std::mt19937_64 random(size);
    for (size_t left = size; left != 0;) {
        const size_t count = std::min<size_t>(left, 1 + random() % (size_t{1} << (4 + random() % 18)));
        if (random() % 2 == 0) {
            co_await in.append_to(to, count);
        } else {
            co_await in.need(count);
            to.append(in.bytes().first(count));
            in.consume(count);
        }
        left -= count;
    }
}

// A conversation: each block of `block_size` bytes comes in frames, after `gap` bytes of something else.
struct FramedBlocks {
    size_t block_size = 0;
    size_t blocks = 1;
    size_t gap = 0;
    unsigned threads = 0;
    size_t split = SIZE_MAX;
    Limits limits{};

    Task<> read_all(Input &wire, FrameReader &frames, Buffer &to) const {
        for (size_t i = 0; i < blocks; i++) {
            co_await wire.need(gap);
            wire.consume(gap);
            Task<> block = read_in_pieces(frames.plain(), to, block_size);
            co_await frames.drive(wire, block);
            block.take();
        }
    }

    FrameBytes read(Bytes bytes) const {
        const auto memory = std::make_shared<Memory>();
        Input wire(memory);
        FrameReader frames(limits, memory, threads);
        Buffer plain;
        Task<> task = read_all(wire, frames, plain);
        while (!task.done() && !bytes.empty()) {
            const size_t count = std::min(split, bytes.size());
            wire.feed(bytes.first(count));
            bytes = bytes.subspan(count);
            wire.resume();
        }
        if (!task.done()) fail(CHN_ERR_NETWORK, "cut");
        task.take();
        return {plain.data(), plain.data() + plain.size()};
    }

    std::string refusal(Bytes bytes) const {
        try {
            read(bytes);
        } catch (const Error &error) {
            return concat(error.status, ' ', error.message);
        }
        return "accepted";
    }

    void expect_refusal(Bytes bytes, chn_status status, std::string_view words) const {
        const std::string text = refusal(bytes);
        EXPECT_TRUE(text.starts_with(concat(status, ' ')) && text.find(words) != std::string::npos) << text;
    }
};

TEST(Frames, MatchTheServersEmptyBlock) {
    const FrameBytes block = {0x01, 0x00, 0x02, 0xFF, 0xFF, 0xFF, 0xFF, 0x00, 0x00, 0x00};
    FrameBytes frame = {0xBB, 0x94, 0x89, 0xA1, 0xC1, 0x69, 0xE9, 0x00, 0xEC, 0xAF, 0xF1, 0x68, 0x95,
                        0x6A, 0x64, 0x74, 0x02, 0x13, 0x00, 0x00, 0x00, 0x0A, 0x00, 0x00, 0x00};
    frame.insert(frame.end(), block.begin(), block.end());
    EXPECT_EQ(one_frame(block, CompressionMethod::stored), frame);
}

TEST(Frames, RoundTripHoweverTheyAreSplit) {
    for (const size_t size : {1, 100, 5000, 2'300'000}) {
        const auto plain = test::column_bytes(size, size);
        for (const CompressionMethod method : every_method) {
            const FrameBytes frames = framed(plain, {method, 3});
            for (const size_t split : {SIZE_MAX, 1 + size / 5001}) {
                EXPECT_TRUE((FramedBlocks{.block_size = size, .split = split}.read(frames) == plain));
            }
            for (size_t at = 0; at < frames.size(); at += FrameHeader::peek(&frames[at]).frame_size) {
                EXPECT_LE(FrameHeader::peek(&frames[at]).plain_size, size_t{1} << 20);
            }
        }
    }
}

TEST(Frames, HigherLevelsAreSmaller) {
    const auto plain = test::column_bytes(200'000, 1);
    for (const CompressionMethod method : {CompressionMethod::lz4hc, CompressionMethod::zstd}) {
        EXPECT_LT(framed(plain, {method, 12}).size(), framed(plain, {method, 1}).size());
    }
}

TEST(Frames, NoFlippedBitPasses) {
    const auto plain = test::column_bytes(150, 1);
    for (const CompressionMethod method : every_method) {
        const FrameBytes frame = one_frame(plain, method);
        for (size_t bit = 0; bit < 8 * frame.size(); bit++) {
            FrameBytes damaged = frame;
            damaged[bit / 8] ^= 1 << bit % 8;
            if (bit / 8 >= FrameHeader::checksum_size && bit / 8 < FrameHeader::size) {
                EXPECT_NE(FramedBlocks{150}.refusal(damaged), "accepted");
            } else {
                FramedBlocks{150}.expect_refusal(damaged, CHN_ERR_CHECKSUM, "checksum");
            }
        }
    }
}

TEST(Frames, StorageCodecsAreRefusedByName) {
    FrameBytes frame = one_frame(as_bytes("text"), CompressionMethod::stored);
    const std::pair<uint8_t, const char *> codecs[] = {
        {0x91, "Multiple"}, {0x95, "Gorilla"}, {0x9A, "GCD"}, {0x9F, "ZXC"}};
    for (const auto &[byte, name] : codecs) {
        seal_frame(frame, static_cast<FrameMethod>(byte), 4);
        FramedBlocks{4}.expect_refusal(frame, CHN_ERR_UNSUPPORTED, name);
    }
    seal_frame(frame, static_cast<FrameMethod>(0xA0), 4);
    FramedBlocks{4}.expect_refusal(frame, CHN_ERR_FORMAT, "0xA0");
}

TEST(Frames, FalseSizesAreRefused) {
    const FrameBytes plain(1000, 'x');
    for (const CompressionMethod method : every_method) {
        FrameBytes frame = one_frame(plain, method);
        FramedBlocks limited{1000};
        limited.limits.max_frame_bytes = 999;
        limited.expect_refusal(frame, CHN_ERR_LIMIT, "max_frame_bytes");
        for (const size_t claim : {0, 999, 1001, 1 << 30}) {
            seal_frame(frame, FrameHeader::peek(frame.data()).method, claim);
            FramedBlocks{1000}.expect_refusal(frame, CHN_ERR_FORMAT, "that it claims");
        }
    }
}

TEST(Frames, ATinyZstdFrameMayBeTrulyLarge) {
    const FrameBytes plain(Input::trusted_size * 4 + 1, 'x');
    EXPECT_TRUE(FramedBlocks{plain.size()}.read(one_frame(plain, CompressionMethod::zstd)) == plain);
}

TEST(FrameWorkers, KeepTheOrderBothWays) {
    const auto plain = test::column_bytes(5'000'000, 4);
    for (const CompressionMethod method : {CompressionMethod::lz4, CompressionMethod::zstd}) {
        for (const unsigned threads : {1, 3}) {
            const FrameBytes frames = framed(plain, {method, 0, threads});
            EXPECT_TRUE(FramedBlocks{plain.size()}.read(frames) == plain);
            for (const size_t split : {SIZE_MAX, size_t{700'001}}) {
                const FramedBlocks blocks{.block_size = plain.size(), .threads = threads, .split = split};
                EXPECT_TRUE(blocks.read(frames) == plain);
            }
        }
    }
}

TEST(FrameWorkers, IgnoreWhatOnlyLooksLikeAFrame) {
    constexpr size_t block_size = 50'000;
    const auto plain = test::column_bytes(20 * block_size, 5);
    // A whole valid frame inside a packet, and a header whose frame would cover real ones.
    FrameBytes packet = one_frame(FrameBytes(block_size, 'x'), CompressionMethod::zstd);
    const FrameBytes other = one_frame(test::column_bytes(2 * block_size, 6), CompressionMethod::lz4);
    packet.insert(packet.end(), other.begin(), other.begin() + FrameHeader::size);
    FrameBytes stream;
    for (size_t at = 0; at < plain.size(); at += block_size) {
        const FrameBytes frame = one_frame(Bytes(plain).subspan(at, block_size), CompressionMethod::lz4);
        stream.insert(stream.end(), packet.begin(), packet.end());
        stream.insert(stream.end(), frame.begin(), frame.end());
    }
    for (const size_t split : {SIZE_MAX, size_t{100'000}, size_t{999}}) {
        EXPECT_TRUE((FramedBlocks{block_size, 20, packet.size(), 2, split}.read(stream) == plain));
    }
}

TEST(FrameWorkers, ReportADamagedLaterFrame) {
    const auto plain = test::column_bytes(100'000, 7);
    const FrameBytes frame = one_frame(plain, CompressionMethod::lz4);
    FrameBytes stream;
    for (size_t i = 0; i < 5; i++) stream.insert(stream.end(), frame.begin(), frame.end());
    stream[stream.size() - frame.size() - 1] ^= 1;
    EXPECT_EQ((FramedBlocks{plain.size(), 3, 0, 2}.refusal(stream)), "accepted");
    FramedBlocks{plain.size(), 4, 0, 2}.expect_refusal(stream, CHN_ERR_CHECKSUM, "checksum");
}

#ifdef __linux__
std::set<std::string> thread_ids() {
    std::set<std::string> ids;
    DIR *folder = opendir("/proc/self/task");
    while (const dirent *entry = readdir(folder)) ids.insert(entry->d_name);
    closedir(folder);
    return ids;
}

// A writer whose workers are running, and whose wire is full.
struct StalledWriter {
    StalledWriter() : writer({CompressionMethod::lz4, 0, 2}, std::make_shared<Memory>()) {
        for (size_t i = 0; i < 20; i++) writer.plain().borrow(plain, nullptr);
        task = writer.flush(wire);
    }

    FrameBytes plain = test::column_bytes(200'000, 8);
    FrameWriter writer;
    Output wire;
    Task<> task;
};

TEST(FrameWorkers, BlockSignals) {
    std::make_unique<StalledWriter>().reset(); // a sanitizer starts a thread of its own along with the first
    const auto before = thread_ids();
    const StalledWriter stalled;
    size_t workers = 0;
    for (const std::string &id : thread_ids()) {
        if (before.contains(id)) continue;
        workers++;
        std::ifstream status("/proc/self/task/" + id + "/status");
        std::string word;
        while (status >> word && word != "SigBlk:") continue;
        uint64_t mask = 0;
        status >> std::hex >> mask;
        for (const int signal : {SIGINT, SIGTERM, SIGALRM, SIGCHLD}) EXPECT_EQ(mask >> (signal - 1) & 1, 1U);
    }
    EXPECT_EQ(workers, 2U);
}

TEST(FrameWorkers, CanBeFreedButNotUsedAfterAFork) {
    auto stalled = std::make_unique<StalledWriter>();
    ASSERT_FALSE(stalled->task.done());
    const pid_t child = fork();
    stalled->wire.consume(stalled->wire.pending());
    stalled->wire.resume();
    const bool refused = stalled->task.failed();
    stalled.reset();
    if (child == 0) _exit(refused ? 0 : 1);
    EXPECT_FALSE(refused);
    int status = -1;
    waitpid(child, &status, 0);
    EXPECT_EQ(status, 0);
}
#endif

} // namespace
} // namespace chn
