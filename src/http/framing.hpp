#pragma once

#include "base/error.hpp"
#include "base/input.hpp"
#include "base/json.hpp"
#include "base/limits.hpp"

#include <chnative/framing.h>

namespace chn {

enum class Framing : uint8_t { none, event_stream, json_base64, json_string };

// The value of the setting framing_output_format.
std::string_view framing_name(Framing framing);
Framing framing_of_content_type(std::string_view content_type);

inline bool holds_payload(chn_packet_kind kind) {
    return kind >= CHN_PACKET_DATA && kind <= CHN_PACKET_EXTREMES;
}

// `content` is the payload, or the JSON as EventStream carries it.
void append_packet(std::string &to, Framing framing, chn_packet_kind kind, std::string_view content);

// Splits a body into packets. Base64 is decoded as it arrives, so a payload's reader need not wait for the
// end of its packet, and gets the bytes where it wants them.
class FramingDecoder {
public:
    FramingDecoder(Framing framing, const Limits &limits) : framing_(framing), limits_(limits) {}

    enum class Outcome : uint8_t {
        needs_text,
        payload, // there is more in `payload`, and the packet goes on
        packet,  // one has ended
    };
    Outcome decode(Input &text, Input &payload);

    // Of the packet that has just ended or is being decoded.
    chn_packet_kind kind() const { return kind_; }
    const std::string &json() const { return json_; }

    // The failure that an exception packet reports.
    Error exception() const;

    // At the end of the body: fails unless the stream is whole and has succeeded.
    // With `any_progress_ends`, the final progress packet need not be one that can be told from the others.
    void finish(const Input &text, bool any_progress_ends = false) const;

private:
    void begin_stream(Input &text);
    bool stream(Input &text, Input &payload);
    bool take_event_line(std::string_view line, Input &payload);
    bool take_json_line(std::string_view line, Input &payload);
    void add_payload(std::string_view encoded, Input &payload);
    void end_packet();

    Framing framing_;
    Limits limits_;

    bool streaming_ = false;
    std::string streamed_prefix_; // of a line whose middle has gone to the payload
    size_t scanned_ = 0;          // bytes known to hold no line end

    bool in_event_ = false;
    chn_packet_kind event_kind_ = 0;
    std::string event_data_;

    chn_packet_kind kind_ = 0;
    std::string json_;
    bool succeeded_ = false;
};

} // namespace chn
