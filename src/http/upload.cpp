#include "http/upload.hpp"

#include <charconv>

namespace chn {
namespace {

// The server takes 128 KiB in a form's field, and joins those that are named `query`.
constexpr size_t longest_query_field = size_t{64} << 10;

// One for each keep-alive of a pause as long as the default receive_timeout.
constexpr size_t raw_bytes_kept_back = 64;

void write_text(Output &out, std::string_view text) {
    out.write(as_bytes(text));
}

} // namespace

Upload::Upload(const SessionConfig &config)
    : memory_(config.memory), wire_(config.memory), body_(config.memory), encoded_(config.memory),
      encodings_(config.encodings.for_peer()) {}

void Upload::begin(const HttpCall &call) {
    call_ = &call;
    if (call.compression && (!frames_ || call.compression != compression_)) {
        frames_.emplace(*call.compression, memory_);
        compression_ = call.compression;
    }
    write_text(wire_, call.head);
    if (call.takes_rows) {
        if (call.coding != ContentCoding::none) {
            encoder_.emplace(call.coding);
            write_text(wire_, concat("Content-Encoding: ", coding_name(call.coding), "\r\n"));
        }
        write_text(wire_, "Content-Type: application/octet-stream\r\nTransfer-Encoding: chunked\r\n\r\n");
        task_ = write_bytes(as_bytes(call.sql), nullptr, call.takes_raw_rows ? raw_bytes_kept_back : 0);
    } else if (!call.boundary.empty()) {
        write_text(wire_, concat("Content-Type: multipart/form-data; boundary=", call.boundary,
                                 "\r\nTransfer-Encoding: chunked\r\n\r\n"));
        task_ = write_form();
        end();
    } else {
        write_text(wire_,
                   concat("Content-Type: text/plain\r\nContent-Length: ", call.sql.size(), "\r\n\r\n"));
        write_text(wire_, call.sql);
    }
    pump();
}

void Upload::write_rows(OutgoingBlock rows) {
    task_ = call_->compression
                ? write_framed_block(body_, *frames_, std::move(rows), call_->format, encodings_)
                : write_block(body_, std::move(rows), call_->format, encodings_);
}

void Upload::write_raw(BlockPtr block) {
    const Column &column = block->columns[0];
    const Bytes bytes = column.values.bytes().first(column.start(column.rows));
    task_ = write_bytes(bytes, std::move(block), raw_bytes_kept_back);
}

void Upload::pad(const BlockPtr &header) {
    if (!call_->takes_raw_rows) {
        write_rows({header, {}});
    } else if (!kept_back_.empty()) {
        task_ = write_bytes({}, nullptr, kept_back_.size() - 1);
    }
    pump();
}

// Writes what was kept back and then `bytes`, but for the last `kept` of them all.
Task<> Upload::write_bytes(Bytes bytes, BlockPtr owner, size_t kept) {
    Output &out = call_->compression ? frames_->plain() : body_;
    const size_t kept_of_new = std::min(kept, bytes.size());
    const size_t released = kept_back_.size() - std::min(kept - kept_of_new, kept_back_.size());
    write_text(out, std::string_view(kept_back_).substr(0, released));
    kept_back_.erase(0, released).append(as_text(bytes.last(kept_of_new)));
    bytes = bytes.first(bytes.size() - kept_of_new);
    if (owner != nullptr) {
        out.borrow(bytes, owner);
    } else {
        out.write(bytes);
    }
    if (call_->compression) {
        co_await frames_->flush(body_);
    }
}

void Upload::begin_part(std::string_view name, bool is_file) {
    write_text(body_, concat("--", call_->boundary, "\r\nContent-Disposition: form-data; name=\"", name,
                             is_file ? "\"; filename=\"table" : "", "\"\r\n\r\n"));
}

Task<> Upload::write_form() {
    const std::string_view sql = call_->sql;
    for (size_t start = 0; start < sql.size(); start += longest_query_field) {
        begin_part("query", false);
        write_text(body_, concat(sql.substr(start, longest_query_field), "\r\n"));
    }
    for (const HttpField &field : call_->form) {
        begin_part(field.name, false);
        write_text(body_, field.value + "\r\n");
    }
    // The blocks of one table are next to each other.
    const std::vector<NamedBlock> &tables = call_->tables;
    for (size_t i = 0; i < tables.size(); i++) {
        if (i == 0 || tables[i - 1].name != tables[i].name) begin_part(tables[i].name, true);
        if (tables[i].block->rows != 0) {
            Task<> block = write_block(body_, {tables[i].block, {}}, call_->format, encodings_);
            co_await block;
        }
        if (i + 1 == tables.size() || tables[i + 1].name != tables[i].name) write_text(body_, "\r\n");
    }
    write_text(body_, concat("--", call_->boundary, "--\r\n"));
}

void Upload::write_chunk(Output &content) {
    // An empty one would end the body.
    if (content.pending() == 0) return;
    char size[16];
    write_text(wire_, {size, std::to_chars(size, std::end(size), content.pending(), 16).ptr});
    write_text(wire_, "\r\n");
    content.move_to(wire_);
    write_text(wire_, "\r\n");
}

void Upload::write_body() {
    if (encoder_) encoder_->encode(body_, encoded_);
    write_chunk(encoder_ ? encoded_ : body_);
}

void Upload::write_last_chunks() {
    if (encoder_) encoder_->finish(encoded_);
    write_chunk(encoded_);
    write_text(wire_, "0\r\n\r\n");
}

void Upload::pump() {
    while (wire_.pending() < Output::high_water) {
        if (task_.started() && task_.done()) {
            std::exchange(task_, {}).take();
        } else if (body_.pending() != 0) {
            write_body();
        } else if (task_.started()) {
            // Once the wire is empty, the encoder gets its own warm memory back.
            if (wire_.pending() != 0 || !body_.resume()) return;
        } else if (end_due_ && !kept_back_.empty()) {
            task_ = write_bytes({}, nullptr, 0);
        } else {
            if (std::exchange(end_due_, false)) write_last_chunks();
            return;
        }
    }
}

void Upload::drop() {
    task_ = {};
    end_due_ = false;
    wire_.reset();
    body_.reset();
    encoder_.reset();
    encoded_.reset();
    kept_back_.clear();
    if (!frames_) return;
    frames_->plain().reset();
    frames_->shrink();
}

} // namespace chn
