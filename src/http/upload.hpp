#pragma once

#include "http/download.hpp"
#include "native/block_writer.hpp"

namespace chn {

// One request, ready to be sent, and if need be sent again.
struct HttpCall {
    std::string head; // without the headers that describe the body
    std::string sql;

    // With a boundary, the body is a form: the SQL, these fields and the external tables.
    std::string boundary;
    std::vector<HttpField> form;
    std::vector<NamedBlock> tables;

    bool takes_rows = false; // after the SQL, in the same body
    std::optional<Compression> compression;
    ContentCoding coding = ContentCoding::none; // of a body that takes rows
    Format format;                              // of the blocks that are sent

    bool takes_raw_rows = false;

    Expected expected;
    bool repeatable = false; // it is the library's own, or the server cannot have begun it
};

// Writes requests. A long body goes out in chunks, a bounded part at a time.
class Upload {
public:
    explicit Upload(const SessionConfig &config);

    // `call` must stay until the request has been sent or dropped.
    void begin(const HttpCall &call);
    void write_rows(OutgoingBlock rows);
    // The bytes of a String column.
    void write_raw(BlockPtr block);
    void end() { end_due_ = true; }
    // Sends a little that does not change the rows: `header` as a block, or the next raw byte.
    void pad(const BlockPtr &header);

    // Refills wire().
    void pump();
    Output &wire() { return wire_; }

    bool busy() const { return task_.started() || end_due_; }
    bool drained() const { return !busy() && wire_.pending() == 0 && body_.pending() == 0; }

    // Forgets what has not been sent, and gives memory back.
    void drop();

private:
    Task<> write_bytes(Bytes bytes, BlockPtr owner, size_t kept);
    Task<> write_form();
    void begin_part(std::string_view name, bool is_file);
    void write_chunk(Output &content);
    void write_body();
    void write_last_chunks();

    MemoryPtr memory_;
    Output wire_;
    Output body_;
    std::optional<FrameWriter> frames_;
    std::optional<Compression> compression_; // of `frames_`
    std::optional<ContentEncoder> encoder_;
    Output encoded_;
    std::string kept_back_; // the last raw bytes, for pad()
    Encodings encodings_;
    const HttpCall *call_ = nullptr;
    bool end_due_ = false;
    Task<> task_;
};

} // namespace chn
