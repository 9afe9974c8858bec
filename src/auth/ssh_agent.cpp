#include "auth/ssh_agent.hpp"

#include <poll.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <chrono>
#include <climits>
#include <system_error>

namespace chn {
namespace {

// From the agent's protocol, draft-miller-ssh-agent.
constexpr char agent_sign_request = 13;
constexpr char agent_sign_response = 14;
constexpr uint32_t agent_rsa_sha2_256 = 2;
constexpr uint32_t max_agent_reply_bytes = uint32_t{256} << 10;

class AgentSocket {
public:
    AgentSocket(const std::string &path, int64_t timeout_ms) : path_(path), timeout_ms_(timeout_ms) {}
    AgentSocket(const AgentSocket &) = delete;
    AgentSocket &operator=(const AgentSocket &) = delete;
    ~AgentSocket() {
        if (socket_ >= 0) close(socket_);
    }

    void open() {
        sockaddr_un address{};
        address.sun_family = AF_UNIX;
        if (path_.size() >= sizeof address.sun_path) fail_with(ENAMETOOLONG);
        path_.copy(address.sun_path, path_.size());
        socket_ = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
        if (socket_ < 0 || connect(socket_, reinterpret_cast<sockaddr *>(&address), sizeof address) != 0) {
            fail_with(errno);
        }
    }

    void write(std::string_view bytes) {
        while (!bytes.empty()) {
            wait_for(POLLOUT);
            bytes.remove_prefix(moved(send(socket_, bytes.data(), bytes.size(), MSG_NOSIGNAL)));
        }
    }

    std::string read(size_t size) {
        std::string bytes(size, '\0');
        for (size_t done = 0; done < size;) {
            wait_for(POLLIN);
            const ssize_t count = recv(socket_, &bytes[done], size - done, 0);
            if (count == 0) fail_with(ECONNRESET);
            done += moved(count);
        }
        return bytes;
    }

private:
    using Clock = std::chrono::steady_clock;

    [[noreturn]] void fail_with(int cause) const {
        fail(CHN_ERR_OPTION, "cannot use the SSH agent at ", in_quotes(path_), ": ",
             std::generic_category().message(cause));
    }

    size_t moved(ssize_t count) const {
        if (count < 0 && errno != EAGAIN && errno != EINTR) fail_with(errno);
        return count < 0 ? 0 : static_cast<size_t>(count);
    }

    void wait_for(short readiness) const {
        const auto spent = std::chrono::duration_cast<std::chrono::milliseconds>(Clock::now() - started_);
        const int64_t left = timeout_ms_ == 0 ? INT_MAX : timeout_ms_ - spent.count();
        if (left <= 0) {
            fail(CHN_ERR_TIMEOUT, "the SSH agent at ", in_quotes(path_), " did not sign in ", timeout_ms_,
                 " ms (handshake_timeout_ms)");
        }
        pollfd watched{socket_, readiness, 0};
        moved(poll(&watched, 1, static_cast<int>(std::min<int64_t>(left, INT_MAX))));
    }

    const std::string &path_;
    int64_t timeout_ms_;
    Clock::time_point started_ = Clock::now();
    int socket_ = -1;
};

} // namespace

std::string sign_with_ssh_agent(const std::string &socket_path, const SshPublicKey &key,
                                std::string_view data, int64_t timeout_ms) {
    AgentSocket agent(socket_path, timeout_ms);
    agent.open();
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
}

} // namespace chn
