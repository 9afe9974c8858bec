#include "auth/ssh_agent.hpp"

#include "os/local_socket.hpp"

#include <system_error>

namespace chn {
namespace {

// From the agent's protocol, draft-miller-ssh-agent.
constexpr char agent_sign_request = 13;
constexpr char agent_sign_response = 14;
constexpr uint32_t agent_rsa_sha2_256 = 2;
constexpr uint32_t max_agent_reply_bytes = uint32_t{256} << 10;

} // namespace

std::string sign_with_ssh_agent(const std::string &socket_path, const SshPublicKey &key,
                                std::string_view data, int64_t timeout_ms) try {
    LocalSocket agent(timeout_ms);
    agent.open(socket_path);
    const uint32_t flags = key.type == "ssh-rsa" ? agent_rsa_sha2_256 : 0;
    agent.write(
        ssh_string(concat(agent_sign_request, ssh_string(key.blob), ssh_string(data), ssh_number(flags))));

    const Error garbled(CHN_ERR_OPTION,
                        concat(in_quotes(socket_path), " does not answer as an SSH agent does"));
    const uint32_t size = SshReader(agent.read(sizeof(uint32_t)), garbled).number();
    if (size > max_agent_reply_bytes) throw Error(garbled);
    const std::string bytes = agent.read(size);
    SshReader reply(bytes, garbled);
    if (reply.take(1)[0] != agent_sign_response) {
        fail(CHN_ERR_OPTION, "the SSH agent at ", in_quotes(socket_path), " would not sign with the ",
             printable(key.type), " key of ssh_key_file: add it with ssh-add, or unlock the agent");
    }
    return std::string(reply.string());
} catch (const std::system_error &failure) {
    if (failure.code() == std::errc::timed_out) {
        fail(CHN_ERR_TIMEOUT, "the SSH agent at ", in_quotes(socket_path), " did not sign in ", timeout_ms,
             " ms (handshake_timeout_ms)");
    }
    fail(CHN_ERR_OPTION, "cannot use the SSH agent at ", in_quotes(socket_path), ": ",
         failure.code().message());
}

} // namespace chn
