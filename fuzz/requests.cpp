// A client's whole side of a native session, given at once and in pieces: both must end alike.
// The first byte chooses the size of the pieces, and how queries are answered.

#include "base/error.hpp"
#include "pieces.hpp"
#include "sql/secrets.hpp"
#include "tcp/responder.hpp"

namespace {

using namespace chn;

void drain(Responder &responder) {
    for (responder.pump(); !responder.is_drained(); responder.pump())
        responder.output().consume(responder.output().pending());
}

BlockPtr one_column() {
    auto block = std::make_shared<Block>();
    block->add("n", Column(simple_type(CHN_KIND_UINT64), nullptr));
    return block;
}

// A query's first external table is its result.
void answer_query(Responder &responder) {
    const std::vector<NamedBlock> &tables = responder.request().tables;
    const BlockPtr block = tables.empty() ? one_column() : tables[0].block;
    responder.send(CHN_EVENT_HEADER, block);
    if (responder.takes_rows()) return;
    drain(responder);
    responder.send(CHN_EVENT_DATA, block);
    drain(responder);
    responder.end();
}

void answer(Responder &responder, chn_request request, bool fails_inserts) {
    if (request == CHN_REQUEST_LOGIN) {
        ServerInfo server;
        server.version_major = 26;
        server.revision = newest_revision.number();
        responder.welcome(server);
    } else if (request == CHN_REQUEST_QUERY) {
        answer_query(responder);
    } else if (request != CHN_REQUEST_ROWS) {
        responder.end();
    } else if (fails_inserts) {
        responder.send_exception(1, "no");
    }
}

std::optional<std::string> outcome(Bytes bytes, size_t piece_size, bool fails_inserts) {
    SessionConfig config;
    config.limits.max_block_bytes = config.limits.max_frame_bytes = size_t{8} << 20;
    Responder responder(std::move(config));
    std::string story;
    try {
        for (;;) {
            drain(responder);
            const Incoming incoming = responder.advance();
            if (incoming.kind != 0) {
                story += concat(incoming.kind, ':', incoming.block ? incoming.block->rows : 0, ' ');
                if (incoming.kind == CHN_REQUEST_QUERY) story += mask_secrets(responder.request().sql);
                drain(responder);
                answer(responder, incoming.kind, fails_inserts);
            } else if (responder.is_drained()) {
                if (bytes.empty()) return story;
                give(responder, bytes, piece_size);
            }
        }
    } catch (const Error &error) {
        if (error.status == CHN_ERR_INTERNAL || error.status == CHN_ERR_MISUSE) std::abort();
        responder.report(error);
        // A bad chunk is seen when it arrives, which may be before the packets ahead of it are read.
        if (error.message.ends_with("no chunks")) return std::nullopt;
        return story + error.message;
    }
}

} // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (size == 0) return 0;
    const Bytes bytes(data + 1, size - 1);
    const bool fails_inserts = data[0] % 2 != 0;
    const auto at_once = outcome(bytes, SIZE_MAX, fails_inserts);
    const auto in_pieces = outcome(bytes, size_t{1} + data[0] / 2, fails_inserts);
    if (at_once && at_once != in_pieces) std::abort();
    return 0;
}
