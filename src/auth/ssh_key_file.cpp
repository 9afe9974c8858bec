#include "auth/ssh_key_file.hpp"

#include "os/system.hpp"

namespace chn {
namespace {

constexpr size_t max_ssh_file_bytes = size_t{64} << 10;
constexpr std::string_view openssh_begin = "-----BEGIN OPENSSH PRIVATE KEY-----";
constexpr std::string_view openssh_end = "-----END OPENSSH PRIVATE KEY-----";
constexpr std::string_view openssh_magic{"openssh-key-v1\0", 15};

// `role` says what the file is, for an error.
std::string read_ssh_file(const std::string &path, std::string_view role) {
    std::error_code failure;
    std::string text = read_whole_file(path, max_ssh_file_bytes, failure);
    if (failure == std::errc::file_too_large) {
        fail(CHN_ERR_OPTION, role, " ", in_quotes(path), " is too large for a key: over ", max_ssh_file_bytes,
             " bytes");
    }
    if (failure) fail(CHN_ERR_OPTION, "cannot read ", role, " ", in_quotes(path), ": ", failure.message());
    return text;
}

// `armoured` starts after the first line. The layout is that of OpenSSH's PROTOCOL.key.
SshKey parse_openssh_key(std::string_view armoured, const std::string &path) {
    const Error damaged(CHN_ERR_OPTION, concat("the key in ssh_key_file ", in_quotes(path), " is damaged"));
    const size_t end = armoured.find(openssh_end);
    const std::optional<std::string> bytes = ssh_from_base64(armoured.substr(0, end));
    if (end == std::string_view::npos || !bytes) throw Error(damaged);

    SshReader file(*bytes, damaged);
    if (file.take(openssh_magic.size()) != openssh_magic) throw Error(damaged);
    const bool encrypted = file.string() != "none";
    file.string(); // the key derivation
    file.string(); // and its options
    if (file.number() != 1) throw Error(damaged);
    SshKey key;
    key.public_key.blob = file.string();
    key.public_key.type = SshReader(key.public_key.blob, damaged).string();
    SshReader secrets(file.string(), damaged);
    if (encrypted) return key;

    const uint32_t check = secrets.number();
    if (secrets.number() != check || secrets.string() != key.public_key.type) throw Error(damaged);
    key.private_key = import_openssh_key(key.public_key, secrets);
    return key;
}

} // namespace

SshKey read_ssh_key_file(const std::string &path) {
    // The key itself in place of its path must not be echoed.
    if (path.find("PRIVATE KEY-----") != std::string::npos) {
        fail(CHN_ERR_OPTION, "ssh_key_file takes the path of a key, not the key itself");
    }
    const std::string text = read_ssh_file(path, "ssh_key_file");
    if (const size_t begin = text.find(openssh_begin); begin != std::string::npos) {
        return parse_openssh_key(std::string_view(text).substr(begin + openssh_begin.size()), path);
    }
    const bool is_pem = text.find("PRIVATE KEY-----") != std::string::npos;
    if (std::optional<SshKey> key = is_pem ? import_pem_key(text) : std::nullopt) return std::move(*key);

    // An encrypted PEM file hides its public half too, but ssh-keygen leaves that beside it.
    std::optional<SshPublicKey> public_key = parse_ssh_public_key(
        is_pem ? read_ssh_file(path + ".pub", "the public half of an encrypted or unsupported key,") : text);
    if (!public_key) {
        fail(CHN_ERR_OPTION, "ssh_key_file ", in_quotes(is_pem ? path + ".pub" : path),
             " holds no key in a format that ssh-keygen writes");
    }
    return {std::move(*public_key), nullptr};
}

} // namespace chn
