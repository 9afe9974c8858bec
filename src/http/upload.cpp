#include "http/upload.hpp"

#include <charconv>

namespace chn {
namespace {

// The server takes 128 KiB in a form's field, and joins those that are named `query`.
constexpr size_t longest_query_field = size_t{64} << 10;

void write_text(Output &out, std::string_view text) {
    out.write(as_bytes(text));
}

} // namespace

Upload::Upload(const SessionConfig &config)
    : wire_(config.memory), body_(config.memory), encodings_(config.encodings) {
    if (config.compression) frames_.emplace(*config.compression, config.memory);
    encodings_.detached = false;
}

void Upload::begin(const HttpCall &call) {
    call_ = &call;
    write_text(wire_, call.head);
    if (call.takes_rows) {
        write_text(wire_, "Content-Type: application/octet-stream\r\nTransfer-Encoding: chunked\r\n\r\n");
        task_ = write_bytes(as_bytes(call.sql), nullptr);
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
    task_ = call_->compressed
                ? write_framed_block(body_, *frames_, std::move(rows), call_->format, encodings_)
                : write_block(body_, std::move(rows), call_->format, encodings_);
}

void Upload::write_raw(BlockPtr block) {
    const Column &column = block->columns[0];
    const Bytes bytes = column.values.bytes().first(column.start(column.rows));
    task_ = write_bytes(bytes, std::move(block));
}

Task<> Upload::write_bytes(Bytes bytes, BlockPtr owner) {
    Output &out = call_->compressed ? frames_->plain() : body_;
    if (owner != nullptr) {
        out.borrow(bytes, owner);
    } else {
        out.write(bytes);
    }
    if (call_->compressed) {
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

void Upload::write_chunk() {
    char size[16];
    write_text(wire_, {size, std::to_chars(size, std::end(size), body_.pending(), 16).ptr});
    write_text(wire_, "\r\n");
    body_.move_to(wire_);
    write_text(wire_, "\r\n");
}

void Upload::pump() {
    while (wire_.pending() < Output::high_water) {
        if (task_.started() && task_.done()) {
            std::exchange(task_, {}).take();
        } else if (body_.pending() != 0) {
            write_chunk();
        } else if (task_.started()) {
            // Once the wire is empty, the encoder gets its own warm memory back.
            if (wire_.pending() != 0 || !body_.resume()) return;
        } else {
            if (std::exchange(end_due_, false)) write_text(wire_, "0\r\n\r\n");
            return;
        }
    }
}

void Upload::drop() {
    task_ = {};
    end_due_ = false;
    wire_.reset();
    body_.reset();
    if (!frames_) return;
    frames_->plain().reset();
    frames_->shrink();
}

} // namespace chn
