#pragma once

// What a session is made with. It does not change afterwards.

#include "base/limits.hpp"
#include "compress/compression.hpp"
#include "native/format.hpp"
#include "session/request.hpp"
#include "session/trace.hpp"

namespace chn {

// The cryptography of logins, which the core leaves to its host.
class LoginCrypto {
public:
    virtual ~LoginCrypto() = default;
    virtual std::string random_bytes(size_t count) = 0;
    virtual std::string sha256(std::string_view data) = 0;
};

class SshSigner {
public:
    virtual ~SshSigner() = default;
    // The String of an SSHChallengeResponse.
    virtual std::string sign(std::string_view message) = 0;
};

struct Credentials {
    std::string user = "default";
    std::string password;
    std::string jwt;
    std::string cluster; // with cluster_secret, an inter-server login
    std::string cluster_secret;
    std::shared_ptr<SshSigner> ssh_signer;
};

enum class Chunking : uint8_t { chunked, notchunked, chunked_optional, notchunked_optional };

struct SessionConfig {
    Credentials credentials;
    std::string database;
    std::string client_name;
    std::string client_hostname;
    std::string os_user;
    std::string quota_key;
    Revision max_revision = newest_revision;
    Chunking send_chunking = Chunking::notchunked_optional;
    Chunking receive_chunking = Chunking::notchunked_optional;
    std::optional<Compression> compression;
    Encodings encodings;
    Limits limits;
    MemoryPtr memory = std::make_shared<Memory>();
    std::shared_ptr<LoginCrypto> crypto;
    Trace trace;
};

// A request's compression, on a connection whose own is `usual`.
inline std::optional<Compression> compression_of(const Request &request,
                                                 const std::optional<Compression> &usual) {
    if (!request.compression) return usual;
    const std::optional<CompressionMethod> &method = *request.compression;
    if (!method) return std::nullopt;
    if (usual && usual->method == *method) return usual;
    return Compression{*method, 0, usual ? usual->threads : 0};
}

} // namespace chn
