#include "os/resolver.hpp"

#include "base/bytes.hpp"
#include "base/platform.hpp"
#include "os/socket_api.hpp"

#include <atomic>
#include <system_error>
#include <thread>

namespace chn {

static_assert(sizeof Address::storage >= sizeof(sockaddr_storage));

struct Lookup::Answer {
    std::vector<Address> addresses;
    int status = 0;
    int system_error = 0;
    DescriptorPtr wakeup;
    std::atomic<bool> finished{false};

    void find(const Host &host, int flags) noexcept;
};

std::string Address::text() const {
    std::array<char, NI_MAXHOST> name{};
    getnameinfo(get(), size, name.data(), name.size(), nullptr, 0, NI_NUMERICHOST);
    return name.data();
}

void Lookup::Answer::find(const Host &host, int flags) noexcept try {
    addresses.clear();
    addrinfo hints{};
    hints.ai_socktype = SOCK_STREAM;
    hints.ai_flags = flags | AI_NUMERICSERV;
    addrinfo *first = nullptr;
    status = getaddrinfo(host.name.c_str(), std::to_string(host.port).c_str(), &hints, &first);
    system_error = socket_error();
    const std::unique_ptr<addrinfo, void (*)(addrinfo *)> list(first, freeaddrinfo);
    for (const addrinfo *entry = first; entry != nullptr; entry = entry->ai_next) {
        Address &address = addresses.emplace_back();
        address.size = static_cast<int>(entry->ai_addrlen);
        std::memcpy(&address.storage, entry->ai_addr, entry->ai_addrlen);
    }
} catch (const std::bad_alloc &) {
    status = EAI_MEMORY;
}

Host Address::host() const {
    const std::string name = text();
    // The port lies at the same place for IPv4 and IPv6.
    return {name.substr(0, name.find('%')), ntohs(load<sockaddr_in>(&storage).sin_port)};
}

Lookup::Lookup(const Host &host) : answer_(std::make_shared<Answer>()) {
    start_sockets();
    answer_->find(host, AI_NUMERICHOST);
    if (answer_->status == 0) {
        answer_->finished = true;
        return;
    }
    answer_->wakeup = make_wakeup();
    try {
        start_thread([answer = answer_, host] {
            answer->find(host, 0);
            answer->finished = true;
            signal_wakeup(*answer->wakeup);
        }).detach();
    } catch (const std::system_error &failure) {
        fail(CHN_ERR_CONNECT, "cannot start a thread to look the name up: ", failure.what());
    }
}

bool Lookup::finished() const {
    return answer_->finished;
}

const DescriptorPtr &Lookup::wakeup() const {
    return answer_->wakeup;
}

const std::vector<Address> &Lookup::addresses() const {
    if (answer_->status == 0) return answer_->addresses;
    if (answer_->status == EAI_MEMORY) throw std::bad_alloc();
    fail(CHN_ERR_CONNECT,
         "the name was not resolved: ", lookup_error_text(answer_->status, answer_->system_error));
}

} // namespace chn
