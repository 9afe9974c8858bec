#include "compress/frame_writer.hpp"

#include "compress/workers.hpp"

#include <algorithm>

namespace chn {
namespace {

constexpr size_t largest_plain_frame = size_t{1} << 20;
// A piece this long loses little by a frame of its own, and is then compressed from where it lies.
constexpr size_t smallest_lone_piece = size_t{32} << 10;

bool compress_job(FrameJob &job, Codec &codec) {
    job.output.set_size(codec.encode(job.compression, job.input, job.output.data()));
    return true;
}

} // namespace

struct FrameWriter::State {
    State(const Compression &how, const MemoryPtr &pool)
        : compression(how), memory(pool), plain(pool), workers(how.threads) {}

    Task<> write_frames(Output &wire, const TaskBase *writer);
    FrameJob next_content();
    void start_frame(Output &wire);
    void finish_frame(Output &wire);

    Compression compression;
    MemoryPtr memory;
    Output plain;
    Codec codec;
    Workers workers;
};

Task<> FrameWriter::State::write_frames(Output &wire, const TaskBase *writer) {
    // Frames left by a task that was dropped midway must not reach another stream.
    if (!workers.empty()) workers.stop();
    while (writer == nullptr || !writer->failed()) {
        if (writer != nullptr && plain.resume()) continue;
        if (plain.pending() == 0 && workers.empty()) co_return;
        co_await wire.room();
        if (plain.pending() == 0 || workers.full()) {
            finish_frame(wire);
        } else {
            start_frame(wire);
        }
    }
    workers.stop();
    plain.reset();
}

FrameJob FrameWriter::State::next_content() {
    FrameJob job{compress_job, compression, plain.front(), plain.front_owner(), Buffer(memory)};
    if (job.input.size() >= smallest_lone_piece || job.input.size() == plain.pending()) {
        job.input = job.input.first(std::min(job.input.size(), largest_plain_frame));
        plain.consume(job.input.size());
        return job;
    }
    auto joined = std::make_shared<Buffer>(memory);
    Bytes piece = job.input;
    while (!piece.empty() && piece.size() < smallest_lone_piece &&
           joined->size() + piece.size() <= largest_plain_frame) {
        joined->append(piece);
        plain.consume(piece.size());
        piece = plain.front();
    }
    job.input = joined->bytes();
    job.input_owner = std::move(joined);
    return job;
}

void FrameWriter::State::start_frame(Output &wire) {
    FrameJob job = next_content();
    const size_t bound = frame_bound(job.input.size());
    if (workers.empty() && (!workers.enabled() || job.input.size() < FrameJob::smallest)) {
        wire.advance(codec.encode(compression, job.input, wire.reserve(bound)));
    } else {
        job.output.reserve(bound);
        workers.submit(std::move(job));
    }
}

void FrameWriter::State::finish_frame(Output &wire) {
    FrameJob job = workers.take(codec);
    if (!job.succeeded) compress_job(job, codec);
    const auto frame = std::make_shared<const Buffer>(std::move(job.output));
    wire.borrow(frame->bytes(), frame);
}

FrameWriter::FrameWriter(const Compression &compression, const MemoryPtr &memory)
    : state_(std::make_unique<State>(compression, memory)) {}

FrameWriter::~FrameWriter() = default;

Output &FrameWriter::plain() {
    return state_->plain;
}

Task<> FrameWriter::flush(Output &wire) {
    return state_->write_frames(wire, nullptr);
}

Task<> FrameWriter::drive(Output &wire, const TaskBase &writer) {
    return state_->write_frames(wire, &writer);
}

void FrameWriter::shrink() {
    state_->workers.stop();
    state_->plain.shrink();
    state_->codec = {};
}

} // namespace chn
