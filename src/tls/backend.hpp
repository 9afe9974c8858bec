#pragma once

// What a TLS library must do for us. mbedTLS and OpenSSL each implement it, in a file of their own.
//
// A back end does no I/O: it reads and writes records in memory. So no exception or thread cancellation
// crosses the library's C frames, and no lock is held while a socket is used.
// Failures are thrown in the words of failures.hpp, which are the same for both.

#include "session/transport.hpp"
#include "tls/credentials.hpp"

namespace chn {

// What passes between one connection's transport and its TlsStream.
struct TlsBuffers {
    Bytes incoming;          // records that have arrived; the stream takes from the front
    Buffer outgoing;         // records to send; the stream adds at the end
    std::string new_session; // what would resume this session, each time the server offers that

    // Moves incoming bytes to `to`, and returns how many.
    size_t take_incoming(void *to, size_t capacity) noexcept {
        const size_t count = std::min(capacity, incoming.size());
        copy_bytes(to, incoming.data(), count);
        incoming = incoming.subspan(count);
        return count;
    }
};

// The other end of one connection: whom its certificate must name, and what errors say of our side.
struct TlsPeer {
    std::string name;    // never empty for a server
    std::string address; // the 4 or 16 bytes of `name`, if that is an IP address
    std::string roots_origin;
    bool gets_client_certificate = false;
    bool is_client = false;
};

// One connection's TLS. After a failure it may only be destroyed.
class TlsStream {
public:
    virtual ~TlsStream() = default;

    // Returns true once done, and false when it has used up the incoming records.
    virtual bool handshake() = 0;
    // Decrypts up to one record into `to`, which is not empty. A count of 0 means that it has used up the
    // incoming records, or that the peer has closed.
    virtual Transport::Received read(MutableBytes to) = 0;
    // Encrypts all of `plain`.
    virtual void write(Bytes plain) = 0;
    // Writes the close_notify alert.
    virtual void close() = 0;
};

// A library's form of one set of credentials. Thread-safe.
class TlsBackend {
public:
    virtual ~TlsBackend() = default;

    // This, `buffers` and `peer` must outlive the stream. `session` is an earlier new_session, or empty.
    virtual std::unique_ptr<TlsStream> open(TlsBuffers &buffers, const TlsPeer &peer, Bytes session) = 0;
};

std::unique_ptr<TlsBackend> make_mbedtls_backend(const TlsCredentials &credentials);
// Null in a build without OpenSSL.
std::unique_ptr<TlsBackend> make_openssl_backend(const TlsCredentials &credentials);

} // namespace chn
