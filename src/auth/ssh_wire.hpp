#pragma once

// SSH's encodings (RFC 4251), in which keys, signatures and the agent's messages are written.
// Reading checks every length, and gives views of the caller's bytes.

#include "base/error.hpp"

#include <optional>

namespace chn {

std::string ssh_number(uint32_t number);
std::string ssh_string(std::string_view bytes);

class SshReader {
public:
    // `malformed` is thrown if the bytes end too soon. Both must outlive the reader.
    SshReader(std::string_view bytes, const Error &malformed) : rest_(bytes), malformed_(malformed) {}

    std::string_view take(size_t count);
    uint32_t number();
    std::string_view string() { return take(number()); }

private:
    std::string_view rest_;
    const Error &malformed_;
};

std::string ssh_to_base64(std::string_view bytes);
// Skips white space. Gives nothing if the rest is not base64.
std::optional<std::string> ssh_from_base64(std::string_view text);

struct SshPublicKey {
    std::string type; // such as ssh-ed25519
    std::string blob;

    // The name of its signatures. It is the type, except that RSA must not use SHA-1.
    std::string algorithm() const { return type == "ssh-rsa" ? "rsa-sha2-256" : type; }
};

// From a line of a .pub file: the type, the blob in base64, and perhaps a comment.
std::optional<SshPublicKey> parse_ssh_public_key(std::string_view line);

} // namespace chn
