#include "server/listener.hpp"

namespace chn {
namespace {

std::shared_ptr<ListenerContext> make_listener_context(Options options) {
    if (options.protocol != ProtocolChoice::native)
        fail(CHN_ERR_OPTION, "a listener speaks the native protocol, not HTTP");
    if (options.hosts.size() != 1) fail(CHN_ERR_OPTION, "a listener takes one host");
    options.tls.serves = true;
    auto context = std::make_shared<ListenerContext>();
    if (options.secure) context->tls = make_tls_context(options.tls);
    context->config = wire_config(options);
    context->config.memory = std::make_shared<Memory>(options.max_free_bytes, options.allocator);
    context->options = std::move(options);
    return context;
}

Address listening_address(const Options &options) {
    Host host = options.hosts.front();
    if (host.port == 0) host.port = options.port;
    const Lookup lookup(host);
    const Instant deadline = deadline_after(monotonic_now(), options.connect_timeout.ms);
    while (!lookup.finished()) {
        if (monotonic_now() >= deadline)
            fail(CHN_ERR_TIMEOUT, "the name was not resolved in ", options.connect_timeout.ms,
                 " ms (connect_timeout)");
        block_on({{lookup.wakeup(), CHN_WANT_READ}}, deadline);
    }
    return lookup.addresses().front();
}

} // namespace

Listener::Listener(Options options)
    : context_(make_listener_context(std::move(options))), socket_(listening_address(context_->options)) {}

std::unique_ptr<ServerSession> Listener::accept(int64_t wait_ms) {
    waiter_.begin_call(wait_ms);
    for (;;) {
        Address client;
        DescriptorPtr accepted = socket_.accept(client);
        if (accepted && context_->sessions < context_->options.max_sessions)
            return std::make_unique<ServerSession>(context_, std::move(accepted), client.host().text());
        Wait &wait = waiter_.new_wait();
        wait.add(socket_.descriptor());
        if (accepted) {
            ServerSession(context_, std::move(accepted), "").turn_away();
            wait.until(0);
        }
        if (!waiter_.wait()) return nullptr;
    }
}

void Listener::watch_in(Loop &loop, void *tag) {
    // Unlike a call on a connection, there is no need to have tried first.
    waiter_.begin_call(0);
    waiter_.new_wait().add(socket_.descriptor());
    waiter_.wait();
    waiter_.watch_in(loop, tag);
}

uint64_t Listener::number(int32_t which) const {
    switch (which) {
    case CHN_LISTENER_PORT: return bound_address(*socket_.descriptor()).host().port;
    case CHN_LISTENER_DESCRIPTOR: return static_cast<uint64_t>(socket_.descriptor()->fd());
    case CHN_LISTENER_SESSIONS: return context_->sessions;
    default: return 0;
    }
}

} // namespace chn
