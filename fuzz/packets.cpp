// A server's whole side of a native session, given at once and in pieces: both must end alike.
// The first byte chooses compression, the operation and the size of the pieces. The rest is the server's
// Hello, and its answers to that operation, which is repeated while there are bytes.

#include "base/error.hpp"
#include "pieces.hpp"
#include "tcp/tcp_protocol.hpp"

namespace {

using namespace chn;

enum class Operation : uint8_t { query, insert, tables_status, ping };

void start(Protocol &protocol, Operation operation) {
    if (operation == Operation::ping) return protocol.start_ping();
    if (operation == Operation::tables_status) return protocol.start_tables_status({{"db", "t"}});
    auto request = std::make_shared<Request>();
    request->is_insert = operation == Operation::insert;
    request->sql = request->is_insert ? "INSERT INTO t VALUES" : "SELECT 1";
    protocol.start_query(std::move(request), std::make_shared<QueryState>());
}

void drop_output(Protocol &protocol) {
    protocol.output().consume(protocol.output().pending());
}

// Returns only if the server ends the operation.
void finish(Protocol &protocol, Bytes &bytes, size_t piece_size, std::string &story) {
    for (bool closed = false;;) {
        Event event;
        const Advance advance = protocol.advance(CHN_EVENT_ALL, event);
        if (advance == Advance::finished) return;
        if (advance == Advance::event) {
            story += concat(event.kind, ':', event.block ? event.block->rows : 0, ' ');
            if (protocol.writable()) protocol.write_end();
            drop_output(protocol);
        } else if (!bytes.empty()) {
            give(protocol, bytes, piece_size);
        } else if (!std::exchange(closed, true)) {
            protocol.peer_closed();
        } else {
            std::abort();
        }
    }
}

std::optional<std::string> outcome(Bytes bytes, bool compressed, Operation operation, size_t piece_size) {
    SessionConfig config;
    if (compressed) config.compression = Compression{};
    config.limits.max_block_bytes = config.limits.max_frame_bytes = size_t{8} << 20;
    const std::unique_ptr<Protocol> protocol = make_tcp_protocol(std::move(config));
    std::string story;
    try {
        for (;;) {
            finish(*protocol, bytes, piece_size, story);
            start(*protocol, operation);
            drop_output(*protocol);
        }
    } catch (const Error &error) {
        if (error.status == CHN_ERR_INTERNAL) std::abort();
        // A bad chunk is seen when it arrives, which may be before the packets ahead of it are read.
        if (error.message.ends_with("no chunks")) return std::nullopt;
        return error.status == CHN_ERR_NETWORK ? story : story + error.message;
    }
}

} // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (size == 0) return 0;
    const Bytes bytes(data + 1, size - 1);
    const bool compressed = data[0] % 2 != 0;
    const auto operation = static_cast<Operation>(data[0] / 2 % 4);
    const size_t piece_size = size_t{1} + data[0] / 8;
    const auto at_once = outcome(bytes, compressed, operation, SIZE_MAX);
    const auto in_pieces = outcome(bytes, compressed, operation, piece_size);
    if (at_once && at_once != in_pieces) std::abort();
    return 0;
}
