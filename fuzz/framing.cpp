// A framed body, read whole and in pieces: both must end alike. Its packets must survive being encoded again.
// The first byte chooses the framing and the size of the pieces.

#include "http/framing.hpp"

#include <cstdlib>

namespace {

using namespace chn;

struct Reading {
    std::string encoded_again;
    bool succeeded = false;

    bool operator==(const Reading &) const = default;
};

Reading read_packets(Framing framing, Bytes bytes, size_t piece_size) {
    FramingDecoder decoder(framing, Limits());
    Input text;
    Input payload;
    Reading reading;
    try {
        for (;;) {
            const FramingDecoder::Outcome outcome = decoder.decode(text, payload);
            if (outcome == FramingDecoder::Outcome::packet) {
                const std::string_view content =
                    holds_payload(decoder.kind()) ? as_text(payload.bytes()) : decoder.json();
                std::string packet;
                append_packet(packet, framing, decoder.kind(), content);
                reading.encoded_again += packet;
                payload.consume(payload.available());
            } else if (outcome == FramingDecoder::Outcome::needs_text) {
                if (bytes.empty()) break;
                const size_t count = std::min(piece_size, bytes.size());
                text.feed(bytes.first(count));
                bytes = bytes.subspan(count);
            }
        }
        decoder.finish(text);
        reading.succeeded = true;
    } catch (const Error &) {
        // The packets before the fault still count.
    }
    return reading;
}

} // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (size == 0) return 0;
    const auto framing = static_cast<Framing>(1 + data[0] % 3);
    const Bytes body(data + 1, size - 1);
    const Reading whole = read_packets(framing, body, SIZE_MAX);
    if (whole != read_packets(framing, body, size_t{1} + data[0] / 3)) std::abort();
    const Reading again = read_packets(framing, as_bytes(whole.encoded_again), SIZE_MAX);
    if (again.encoded_again != whole.encoded_again) std::abort();
    return 0;
}
