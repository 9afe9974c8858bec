#include "client/dialer.hpp"

#include "client/url.hpp"
#include "http/redirect.hpp"

#include <algorithm>

namespace chn {
namespace {

constexpr size_t most_listed_failures = 20;

// The further an attempt got, the more its failure says.
int failure_rank(const Error &failure) {
    switch (failure.status) {
    case CHN_ERR_CONNECT: return 0;
    case CHN_ERR_TIMEOUT: return 1;
    case CHN_ERR_SERVER: return 3;
    default: return 2;
    }
}

} // namespace

Dialer::Dialer(ClientContextPtr context, Instant now, int redirects)
    : context_(std::move(context)), redirects_(redirects) {
    for (const size_t host : context_->ranking().rank(now)) queued_.push_back({host});
}

ChannelPtr Dialer::step(Instant now, Wait &wait) {
    const int64_t hedge_delay = context_->options().hedge_delay.ms;
    for (auto attempt = running_.begin();;) {
        if (attempt == running_.end()) {
            attempt = next_in_line();
            if (attempt == queued_.end()) break;
            if (!running_.empty() && now < next_start_) {
                wait.until(next_start_);
                break;
            }
            running_.splice(running_.end(), queued_, attempt);
            attempt->started = now;
            next_start_ = deadline_after(now, hedge_delay);
        }
        switch (advance(*attempt, now, wait)) {
        case Outcome::open: context_->ranking().succeeded(attempt->host); return std::move(attempt->channel);
        case Outcome::waiting: ++attempt; break;
        case Outcome::over:
            attempt = running_.erase(attempt);
            if (hedge_delay != 0) next_start_ = now;
        }
    }
    if (running_.empty()) give_up();
    return nullptr;
}

// A host that has taken the connection is not asked again by another address before it has answered.
Dialer::Attempts::iterator Dialer::next_in_line() {
    return std::ranges::find_if(queued_, [&](const Attempt &queued) {
        return std::ranges::none_of(running_, [&](const Attempt &running) {
            return running.host == queued.host && running.channel && !running.channel->is_connecting();
        });
    });
}

Dialer::Outcome Dialer::advance(Attempt &attempt, Instant now, Wait &wait) try {
    if (!attempt.address) return look_up(attempt, now, wait);
    if (!attempt.elsewhere) {
        const Outcome outcome = open_channel(attempt, now, wait);
        if (!attempt.elsewhere) return outcome;
    }
    attempt.channel = attempt.elsewhere->step(now, wait);
    return attempt.channel ? Outcome::open : Outcome::waiting;
} catch (Error &error) {
    // No other host would like the options better.
    if (error.status == CHN_ERR_OPTION) throw;
    record_failure(attempt, std::move(error), now);
    return Outcome::over;
}

Dialer::Outcome Dialer::open_channel(Attempt &attempt, Instant now, Wait &wait) try {
    if (!attempt.channel) {
        const Host &host = context_->hosts()[attempt.host];
        context_->options().trace(CHN_TRACE_CONNECT, host.text(), " (", attempt.address->text(), ')');
        attempt.channel = std::make_unique<Channel>(context_, host, *attempt.address, connect_timeout());
    }
    return attempt.channel->open(now, wait) ? Outcome::open : Outcome::waiting;
} catch (MovedElsewhere &moved) {
    const Options place = parse_url(moved.location.origin);
    const char *objection = context_->has_login() ? "credentials never go to another origin"
                            : context_->options().secure && !place.secure ? "it lacks TLS"
                            : redirects_ == most_redirects                ? "there have been too many"
                                                                          : nullptr;
    if (objection != nullptr) {
        moved.message += concat(", which is not followed: ", objection);
        throw;
    }
    Options options = context_->options();
    options.hosts = place.hosts;
    options.port = place.secure ? 443 : 80;
    options.secure = place.secure;
    options.tls.server_name.clear();
    options.http.path = moved.location.path;
    attempt.channel.reset();
    attempt.elsewhere =
        std::make_unique<Dialer>(std::make_shared<ClientContext>(std::move(options)), now, redirects_ + 1);
    return Outcome::waiting;
}

Dialer::Outcome Dialer::look_up(Attempt &attempt, Instant now, Wait &wait) {
    const HttpProxy *proxy = context_->proxy();
    if (!attempt.lookup)
        attempt.lookup.emplace(proxy != nullptr ? proxy->host : context_->hosts()[attempt.host]);
    if (attempt.lookup->finished()) {
        const auto rest = queued_.begin();
        for (const Address &address : attempt.lookup->addresses())
            queued_.insert(rest, {attempt.host, address});
        return Outcome::over;
    }
    const int64_t timeout = context_->options().connect_timeout.ms;
    const Instant deadline = deadline_after(attempt.started, timeout);
    if (now >= deadline)
        fail(CHN_ERR_TIMEOUT, "the name was not resolved in ", timeout, " ms (connect_timeout)");
    wait.add(attempt.lookup->wakeup());
    wait.until(deadline);
    return Outcome::waiting;
}

int64_t Dialer::connect_timeout() const {
    const Options &options = context_->options();
    const int64_t usual = options.connect_timeout.ms;
    const int64_t failover =
        options.secure ? options.secure_failover_timeout.ms : options.failover_timeout.ms;
    if (context_->hosts().size() == 1 || failover == 0) return usual;
    return usual == 0 ? failover : std::min(usual, failover);
}

void Dialer::record_failure(const Attempt &attempt, Error error, Instant now) {
    const Host &host = context_->hosts()[attempt.host];
    const std::string address = attempt.address ? attempt.address->text() : host.name;
    std::string route = address == host.name ? "" : concat(" (", address, ')');
    if (context_->proxy() != nullptr) route = " through the proxy " + context_->proxy()->host.text();
    error.message = concat(host.text(), route, ": ", error.message);
    context_->options().trace(CHN_TRACE_RETRY, printable(error.message));
    // A refused login would be refused at the host's other addresses, and may count towards a lock-out.
    if (error.status == CHN_ERR_SERVER) {
        queued_.remove_if([&](const Attempt &queued) { return queued.host == attempt.host; });
    }
    context_->ranking().failed(attempt.host, now);
    const auto place = std::ranges::upper_bound(failures_, failure_rank(error), std::greater(), failure_rank);
    failures_.insert(place, std::move(error));
}

void Dialer::give_up() {
    Error error = failures_.front();
    if (failures_.size() == 1) {
        error.message = "cannot connect to " + error.message;
        throw std::move(error);
    }
    error.message = concat("cannot connect: all ", failures_.size(), " attempts failed");
    failures_.erase(failures_.begin() +
                        static_cast<ptrdiff_t>(std::min(failures_.size(), most_listed_failures)),
                    failures_.end());
    for (const Error &failure : failures_) error.message += "\n  " + failure.message;
    throw std::move(error);
}

} // namespace chn
