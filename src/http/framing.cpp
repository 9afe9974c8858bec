#include "http/framing.hpp"

#include "http/ascii.hpp"
#include "http/base64.hpp"
#include "http/exception_text.hpp"

namespace chn {
namespace {

// By chn_packet_kind.
constexpr std::string_view packet_names[] = {
    "", "data", "totals", "extremes", "progress", "log", "profile_events", "exception",
};

// 0 for a kind that is not known.
chn_packet_kind packet_kind_named(std::string_view name) {
    for (chn_packet_kind kind = CHN_PACKET_DATA; kind <= CHN_PACKET_EXCEPTION; kind++) {
        if (packet_names[kind] == name) return kind;
    }
    return 0;
}

std::string json_payload_prefix(chn_packet_kind kind) {
    return concat(R"({"packet":")", packet_names[kind], R"(","data":")");
}

// Only the last progress packet has the final counters, but the server leaves out those that are zero. An
// earlier one nearly always reports work, so one that counts none is final too.
bool is_final_progress(const Json &progress) {
    const auto has = [&](std::string_view key) { return progress.find(key) != nullptr; };
    if (has("result_rows") || has("result_bytes") || has("memory_usage")) return true;
    return !has("read_rows") && !has("written_rows") && !has("total_rows_to_read");
}

} // namespace

std::string_view framing_name(Framing framing) {
    constexpr std::string_view names[] = {"None", "EventStream", "JSONEachPacketBase64",
                                          "JSONEachPacketString"};
    return names[static_cast<size_t>(framing)];
}

Framing framing_of_content_type(std::string_view content_type) {
    const std::string_view media = ascii::trimmed(ascii::take_until(content_type, ';'));
    const bool is_events = ascii::same_letters(media, "text/event-stream");
    if (!is_events && !ascii::same_letters(media, "application/x-ndjson")) return Framing::none;
    // Plain JSONEachRow is x-ndjson too: only this parameter tells them apart.
    while (!content_type.empty()) {
        std::string_view value = ascii::take_until(content_type, ';');
        if (!ascii::same_letters(ascii::trimmed(ascii::take_until(value, '=')), "payload")) continue;
        value = ascii::trimmed(value);
        if (value.size() > 2 && value.front() == '"') value = value.substr(1, value.size() - 2);
        if (ascii::same_letters(value, "base64"))
            return is_events ? Framing::event_stream : Framing::json_base64;
        if (ascii::same_letters(value, "string") && !is_events) return Framing::json_string;
    }
    return Framing::none;
}

void append_packet(std::string &to, Framing framing, chn_packet_kind kind, std::string_view content) {
    const std::string_view name = packet_names[kind];
    if (framing == Framing::event_stream) {
        to += concat("event: ", name, "\ndata: ");
        if (holds_payload(kind)) {
            append_base64(to, as_bytes(content));
        } else {
            append_json(to, parse_json(content));
        }
        to += "\n\n";
        return;
    }
    to += concat(R"({"packet":")", name, R"(",")", holds_payload(kind) ? "data" : name, R"(":)");
    if (kind == CHN_PACKET_EXCEPTION) {
        append_json_string(to, parse_json(content).text_of(name));
    } else if (!holds_payload(kind)) {
        append_json(to, parse_json(content));
    } else if (framing == Framing::json_string) {
        append_json_string(to, content);
    } else {
        to += '"';
        append_base64(to, as_bytes(content));
        to += '"';
    }
    to += "}\n";
}

FramingDecoder::Outcome FramingDecoder::decode(Input &text, Input &payload) {
    for (;;) {
        if (streamed_prefix_.empty()) begin_stream(text);
        if (streaming_ && stream(text, payload)) return Outcome::payload;

        const std::string_view unread = as_text(text.bytes());
        const size_t end = unread.find('\n', scanned_);
        check_limit("a framing packet's line", std::min(end, unread.size()), "max_frame_bytes",
                    limits_.max_frame_bytes);
        if (end == std::string_view::npos) {
            scanned_ = unread.size();
            return Outcome::needs_text;
        }
        std::string_view line = unread.substr(0, end);
        if (line.ends_with('\r')) line.remove_suffix(1);
        if (!streamed_prefix_.empty()) line = streamed_prefix_.append(line);

        const bool ended = framing_ == Framing::event_stream ? take_event_line(line, payload)
                                                             : take_json_line(line, payload);
        text.consume(end + 1);
        streamed_prefix_.clear();
        streaming_ = false;
        scanned_ = 0;
        if (ended) {
            end_packet();
            return Outcome::packet;
        }
    }
}

// Recognises a base64 payload in the server's own spelling. Any other waits for the end of its line.
void FramingDecoder::begin_stream(Input &text) {
    const auto begin = [&](chn_packet_kind kind, std::string prefix) {
        if (streaming_ || !as_text(text.bytes()).starts_with(prefix)) return;
        text.consume(prefix.size());
        streamed_prefix_ = std::move(prefix);
        streaming_ = true;
        scanned_ = 0;
        kind_ = kind;
    };
    if (framing_ == Framing::json_base64) {
        for (chn_packet_kind kind = CHN_PACKET_DATA; holds_payload(kind); kind++) {
            begin(kind, json_payload_prefix(kind));
        }
    } else if (holds_payload(event_kind_) && event_data_.empty()) {
        begin(event_kind_, "data: ");
    }
}

// Decodes plain groups. From the first that is anything else, the rest is left to be read as a line.
bool FramingDecoder::stream(Input &text, Input &payload) {
    if (text.available() < 4) return false;
    const ReceiveSpace space = payload.space();
    const size_t room =
        space.direct.size() > 2 * Memory::padding ? space.direct.size() : space.staging.size();
    const size_t offered = std::min(text.available() / 4, room / 3);
    const size_t groups =
        decode_base64_groups(text.bytes().first(4 * offered), payload.claim(3 * offered).data());
    payload.commit_claim(3 * groups);
    text.consume(4 * groups);
    check_limit("a framing packet", payload.available(), "max_frame_bytes", limits_.max_frame_bytes);
    streaming_ = groups == offered;
    scanned_ = 0;
    return groups != 0;
}

bool FramingDecoder::take_event_line(std::string_view line, Input &payload) {
    if (line.empty()) {
        in_event_ = false;
        const chn_packet_kind kind = std::exchange(event_kind_, 0);
        std::string data = std::exchange(event_data_, {});
        if (kind == 0) return false;
        kind_ = kind;
        if (holds_payload(kind)) {
            add_payload(data, payload);
        } else {
            json_ = std::move(data);
        }
        return true;
    }
    const std::string_view field = ascii::take_until(line, ':');
    if (line.starts_with(' ')) line.remove_prefix(1);
    if (field == "event") {
        if (event_kind_ != 0) fail(CHN_ERR_PROTOCOL, "a framing packet is broken off by the next");
        event_kind_ = packet_kind_named(line);
        in_event_ = true;
    } else if (field == "data") {
        // Neither base64 nor JSON needs the line feeds between fields.
        check_limit("a framing packet", event_data_.size() + line.size(), "max_frame_bytes",
                    limits_.max_frame_bytes);
        event_data_ += line;
        in_event_ = true;
    }
    return false;
}

bool FramingDecoder::take_json_line(std::string_view line, Input &payload) {
    if (line.empty()) return false;
    const Json packet = parse_json(line);
    const Json *name = packet.find("packet");
    if (name == nullptr) fail(CHN_ERR_PROTOCOL, "a line is not a framing packet: ", in_quotes(line));
    const chn_packet_kind kind = packet_kind_named(name->text);
    if (kind == 0) return false;

    const Json *content = packet.find(holds_payload(kind) ? "data" : packet_names[kind]);
    const bool is_string = holds_payload(kind) || kind == CHN_PACKET_EXCEPTION;
    if (content == nullptr || is_string != (content->kind == Json::Kind::string)) {
        fail(CHN_ERR_PROTOCOL, "a ", name->text, " packet lacks its content: ", in_quotes(line));
    }
    kind_ = kind;
    json_.clear();
    if (holds_payload(kind)) {
        add_payload(content->text, payload);
    } else if (kind == CHN_PACKET_EXCEPTION) {
        append_json(json_, {Json::Kind::object, {}, {}, {*content}});
    } else {
        append_json(json_, *content);
    }
    return true;
}

void FramingDecoder::add_payload(std::string_view encoded, Input &payload) {
    if (framing_ == Framing::json_string) {
        payload.feed(as_bytes(encoded));
        return;
    }
    const std::optional<std::string> bytes = decode_base64(encoded);
    if (!bytes)
        fail(CHN_ERR_PROTOCOL, "a ", packet_names[kind_], " packet has bad base64 at ", in_quotes(encoded));
    payload.feed(as_bytes(*bytes));
}

void FramingDecoder::end_packet() {
    succeeded_ = kind_ == CHN_PACKET_PROGRESS && is_final_progress(parse_json(json_));
}

Error FramingDecoder::exception() const {
    return server_error_from_text(parse_json(json_).text_of("exception"));
}

void FramingDecoder::finish(const Input &text, bool any_progress_ends) const {
    if (text.available() != 0 || in_event_ || !streamed_prefix_.empty()) {
        fail(CHN_ERR_PROTOCOL, "the response was cut short inside a framing packet");
    }
    if (!succeeded_ && !(any_progress_ends && kind_ == CHN_PACKET_PROGRESS)) {
        fail(CHN_ERR_PROTOCOL, "the response was cut short: its final progress packet is missing");
    }
}

} // namespace chn
