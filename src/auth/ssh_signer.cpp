#include "auth/ssh_signer.hpp"

#include "auth/ssh_agent.hpp"
#include "auth/ssh_key_file.hpp"
#include "os/system.hpp"
#include "tls/crypto.hpp"

namespace chn {
namespace {

constexpr size_t max_ssh_signature_bytes = size_t{16} << 10;

std::string armoured_signature(std::string_view bytes) {
    constexpr size_t line_size = 70;
    const std::string letters = ssh_to_base64(bytes);
    std::string text = "-----BEGIN SSH SIGNATURE-----\n";
    for (size_t start = 0; start < letters.size(); start += line_size) {
        text += concat(letters.substr(start, line_size), '\n');
    }
    return text + "-----END SSH SIGNATURE-----\n";
}

SshKey chosen_ssh_key(const SshOptions &options) {
    if (options.sign == nullptr) return read_ssh_key_file(options.key_file);
    std::optional<SshPublicKey> key = parse_ssh_public_key(options.public_key);
    if (!key) fail(CHN_ERR_OPTION, "the signer's public key is not a line of a .pub file");
    return {std::move(*key), nullptr};
}

class KeySigner final : public SshSigner {
public:
    KeySigner(const SshOptions &options, int64_t agent_timeout_ms)
        : options_(options), agent_timeout_ms_(agent_timeout_ms), key_(chosen_ssh_key(options)) {
        if (options_.sign != nullptr || key_.private_key || !options_.agent_socket.empty()) return;
        options_.agent_socket = environment_variable("SSH_AUTH_SOCK");
        if (options_.agent_socket.empty()) {
            fail(CHN_ERR_OPTION, "only an unencrypted RSA or ECDSA private key can sign from a file, so ",
                 in_quotes(options_.key_file), " needs an SSH agent: set ssh_agent_socket or SSH_AUTH_SOCK");
        }
    }

    // Unless it is the legacy form, this is OpenSSH's PROTOCOL.sshsig.
    std::string sign(std::string_view message) override {
        if (options_.legacy_signature) return signature_blob(message);
        const std::string scope = ssh_string("clickhouse") + ssh_string("") + ssh_string("sha256");
        const std::string blob =
            signature_blob(concat("SSHSIG", scope, ssh_string(digest(Hash::sha256, message))));
        return armoured_signature(
            concat("SSHSIG", ssh_number(1), ssh_string(key_.public_key.blob), scope, ssh_string(blob)));
    }

private:
    std::string signature_blob(std::string_view data) const {
        if (key_.private_key) return key_.private_key->sign(data);
        if (options_.sign != nullptr) return ask_callback(data);
        return sign_with_ssh_agent(options_.agent_socket, key_.public_key, data, agent_timeout_ms_);
    }

    std::string ask_callback(std::string_view data) const {
        const std::string algorithm = key_.public_key.algorithm();
        std::string blob(max_ssh_signature_bytes, '\0');
        size_t size = 0;
        const chn_status status = options_.sign(options_.sign_context.get(), algorithm.c_str(), data.data(),
                                                data.size(), blob.data(), blob.size(), &size);
        if (status != CHN_OK) fail(CHN_ERR_CALLBACK, "the signing callback failed with status ", status);

        // The server would only say that the login failed.
        const Error malformed(CHN_ERR_CALLBACK,
                              concat("the signing callback must give the name ", in_quotes(algorithm),
                                     " and the signature, each after its 32-bit length"));
        if (size > blob.size()) throw Error(malformed);
        blob.resize(size);
        SshReader fields(blob, malformed);
        if (fields.string() != algorithm || fields.string().empty()) throw Error(malformed);
        return blob;
    }

    SshOptions options_;
    int64_t agent_timeout_ms_;
    SshKey key_;
};

} // namespace

std::shared_ptr<SshSigner> make_ssh_signer(const SshOptions &options, int64_t agent_timeout_ms) {
    if (options.sign == nullptr && options.key_file.empty()) return nullptr;
    return std::make_shared<KeySigner>(options, agent_timeout_ms);
}

} // namespace chn
