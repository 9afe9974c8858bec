#include "client/host_ranking.hpp"

#include "os/process.hpp"
#include "tls/crypto.hpp"

#include <algorithm>
#include <atomic>
#include <numeric>
#include <random>

namespace chn {
namespace {

constexpr int most_backoff_doublings = 5;

// Each ranking starts one host further on, so that connections that share none take turns as well.
std::atomic<size_t> rotations_started{0};

} // namespace

HostRanking::HostRanking(size_t hosts, HostOrder order, int64_t backoff_ms)
    : health_(hosts), order_(order), backoff_ms_(backoff_ms) {
    if (order == HostOrder::round_robin) turn_ = rotations_started++;
}

std::vector<size_t> HostRanking::rank(Instant now) {
    std::vector<size_t> hosts(health_.size());
    std::iota(hosts.begin(), hosts.end(), 0);
    if (order_ == HostOrder::random) {
        const std::string seed = system_crypto()->random_bytes(sizeof(uint32_t));
        std::ranges::shuffle(hosts, std::minstd_rand(load<uint32_t>(as_bytes(seed).data())));
    }

    std::vector<size_t> shunned;
    const auto lock = lock_shared_state();
    const auto is_shunned = [&](size_t host) { return now < health_[host].shunned_until; };
    std::ranges::copy_if(hosts, std::back_inserter(shunned), is_shunned);
    std::erase_if(hosts, is_shunned);
    // Turns go round the healthy hosts alone, or a dead one's neighbour would get two shares.
    if (order_ == HostOrder::round_robin && !hosts.empty()) {
        std::ranges::rotate(hosts, hosts.begin() + static_cast<ptrdiff_t>(turn_++ % hosts.size()));
    }
    hosts.insert(hosts.end(), shunned.begin(), shunned.end());
    return hosts;
}

void HostRanking::succeeded(size_t host) {
    const auto lock = lock_shared_state();
    health_[host] = {};
}

void HostRanking::failed(size_t host, Instant now) {
    const auto lock = lock_shared_state();
    Health &health = health_[host];
    // The connects that were under way when a host died are one failure.
    if (now < health.shunned_until) return;
    health.shunned_until = now + (backoff_ms_ << health.failures);
    health.failures = std::min(health.failures + 1, most_backoff_doublings);
}

} // namespace chn
