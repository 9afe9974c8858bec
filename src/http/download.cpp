#include "http/download.hpp"

#include "http/ascii.hpp"
#include "http/refusal.hpp"

namespace chn {

BlockPtr raw_block(Bytes bytes, const MemoryPtr &memory) {
    Column column(simple_type(CHN_KIND_STRING), memory);
    if (!bytes.empty()) column.push_string(as_text(bytes));
    auto block = std::make_shared<Block>();
    block->add("data", std::move(column));
    return block;
}

Download::Download(const Expected &expected, const SessionConfig &config, BlockReader &blocks)
    : expected_(expected), config_(config), blocks_(blocks), body_(config.memory),
      reader_(body_, config.memory), encoded_(config.memory), unwrapped_(config.memory) {}

void Download::commit(size_t count) {
    silent_ = false;
    reader_.commit(count);
}

Download::Outcome Download::next(Piece &piece) {
    if (!opened_) {
        while (head() == nullptr && reader_.pump()) {
        }
        if (head() == nullptr && !closed_) return Outcome::needs_bytes;
        if (head() == nullptr) {
            fail(CHN_ERR_NETWORK, "the server closed the connection ",
                 silent_ ? "without answering" : "inside the headers of its response");
        }
        open(*head());
    }
    return refused_ ? read_refusal() : read_result(piece);
}

void Download::open(const ResponseHead &head) {
    opened_ = true;
    const Framing framing = framing_of_content_type(head.field("Content-Type"));
    refused_ = framing == Framing::none && is_refusal(head);
    config_.trace(CHN_TRACE_RECEIVED, "response, status ", head.status);
    if (const ContentCoding coding = coding_of_header(head.field("Content-Encoding"));
        coding != ContentCoding::none) {
        decoder_.emplace(coding);
        reader_.deliver_to(encoded_);
        encoded_.need(0, Input::bulk_read);
    }
    if (refused_) return;

    const std::string_view format = head.field("X-ClickHouse-Format");
    const bool has_other_bytes =
        !format.empty() && !ascii::same_letters(format, "Native") && !ascii::same_letters(format, "Null");
    if (head.status == 200 && !expected_.raw && has_other_bytes) {
        fail(CHN_ERR_UNSUPPORTED, "the query chose the format ", in_quotes(format),
             ", whose bytes are not blocks: leave that choice out, or set raw_format");
    }
    if (expected_.compression)
        frames_.emplace(config_.limits, config_.memory, expected_.compression->threads);
    if (framing != Framing::none) {
        framing_.emplace(framing, config_.limits);
    } else {
        watch_.emplace(head.field("X-ClickHouse-Exception-Tag"));
        if (!frames_ && !decoder_) reader_.report_to(*watch_);
    }
    // No task tells how much to read at a time for these.
    if (framing_ || expected_.raw) body_.need(0, Input::bulk_read);
}

Download::Outcome Download::read_refusal() {
    while (body_.available() < max_refusal_bytes && pump_body()) {
    }
    // A proxy that refuses a request unread ends its page by a reset, which would hide the status.
    const bool is_enough = body_.available() >= max_refusal_bytes ||
                           (head()->ends_at_close && body_.available() != 0 && !is_from_clickhouse(*head()));
    if (!is_enough && !has_ended()) return Outcome::needs_bytes;
    throw error_from_refusal(*head(), body_.bytes());
}

Download::Outcome Download::read_result(Piece &piece) {
    for (;;) {
        if (take_payload(piece)) return Outcome::piece;
        if (fault_ && !awaits_explanation()) throw Error(*fault_);
        if (framing_ && unwrap_packet(piece)) {
            if (!holds_payload(piece.kind)) return Outcome::piece;
            continue;
        }
        if ((frames_ && unpack_frame()) || pump_body()) continue;
        if (watch_ && watch_->trailer_is_whole()) throw *watch_->exception();
        if (ended_) break;
        if (!has_ended()) return Outcome::needs_bytes;
        ended_ = true;
        if (watch_ && reader_.parser().done()) watch_->end();
    }
    check_whole();
    return Outcome::done;
}

bool Download::pump_body() {
    const std::optional<Bytes> decoded = decoder_ ? decoder_->decode(encoded_, body_) : std::nullopt;
    if (decoded && watch_ && !frames_) watch_->observe(*decoded);
    return decoded || reader_.pump();
}

bool Download::take_payload(Piece &piece) {
    Input &input = payload();
    piece.kind = framing_ ? framing_->kind() : CHN_PACKET_DATA;
    if (fault_) {
        input.consume(input.available());
        return false;
    }
    if (expected_.raw) {
        if (input.available() <= withheld()) return false;
        const Bytes bytes = input.bytes().first(input.available() - withheld());
        piece.block = raw_block(bytes, config_.memory);
        input.consume(bytes.size());
        return true;
    }
    try {
        if (decoded_ == nullptr) decoded_ = take_block();
    } catch (const Error &fault) {
        fault_ = fault;
    }
    if (decoded_ == nullptr || input.available() < withheld()) return false;
    if (!holds_payload(piece.kind)) piece.kind = CHN_PACKET_DATA;
    gave_rows_ = gave_rows_ || decoded_->rows != 0;
    piece.block = std::move(decoded_);
    return true;
}

BlockPtr Download::take_block() {
    if (block_task_.started()) {
        payload().resume();
    } else if (payload().available() > withheld()) {
        block_task_ = blocks_.read(payload(), expected_.format);
    } else {
        return nullptr;
    }
    return block_task_.done() ? std::exchange(block_task_, {}).take() : nullptr;
}

bool Download::unwrap_packet(Piece &piece) {
    if (framing_->decode(plain(), unwrapped_) == FramingDecoder::Outcome::needs_text) return false;
    if (framing_->kind() == CHN_PACKET_EXCEPTION) throw framing_->exception();
    piece.kind = framing_->kind();
    piece.json = framing_->json();
    return true;
}

bool Download::unpack_frame() {
    if (!frame_task_.started() && body_.available() == 0) return false;
    const MutableBytes direct = plain().space().direct;
    const size_t staged = plain().available();
    if (frame_task_.started()) {
        body_.resume();
    } else {
        frame_task_ = frames_->read_frame(body_);
    }
    if (!frame_task_.done()) return false;
    std::exchange(frame_task_, {}).take();
    if (watch_) {
        watch_->observe(direct.first(direct.size() - plain().space().direct.size()));
        watch_->observe(plain().bytes().subspan(staged));
    }
    return true;
}

bool Download::awaits_explanation() const {
    return watch_ && (withheld() != 0 || watch_->exception());
}

// Call it when nothing more can be pumped.
bool Download::has_ended() {
    if (closed_) reader_.parser().end_of_stream();
    return closed_ || reader_.parser().done();
}

void Download::check_whole() {
    const bool body_is_whole = reader_.parser().done() && (!decoder_ || decoder_->is_at_end_mark());
    if (watch_ && (watch_->in_trailer() || fault_ || block_task_.started() || !body_is_whole)) {
        if (std::optional<Error> exception = watch_->exception()) throw std::move(*exception);
    }
    if (!body_is_whole)
        fail(CHN_ERR_NETWORK, "the server closed the connection before the end of its answer");
    if (fault_) throw Error(*fault_);
    if (frame_task_.started()) fail(CHN_ERR_FORMAT, "the response was cut short inside a compression frame");
    if (framing_) framing_->finish(plain(), expected_.maybe_unlogged && !gave_rows_);
    if (block_task_.started()) fail(CHN_ERR_FORMAT, "the response was cut short inside a block");
    if (head()->status != 200) throw error_from_refusal(*head(), {});
    if (head()->ends_at_close && !framing_ && !decoder_) {
        fail(CHN_ERR_HTTP, "the response has neither a length nor chunks, so nothing shows that it is whole");
    }
}

bool Download::leaves_socket_usable() {
    if (head() == nullptr || !head()->keep_alive || closed_) return false;
    return reader_.parser().done() && !reader_.has_unread();
}

} // namespace chn
