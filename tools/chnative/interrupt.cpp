#include "interrupt.hpp"

#include <csignal>

namespace cli {
namespace {

chn_cancel *interrupt_token = nullptr;
volatile std::sig_atomic_t interrupted = 0;

void on_interrupt(int /*signal*/) {
    interrupted = 1;
    chn_cancel_fire(interrupt_token);
}

} // namespace

chn_cancel *cancel_on_interrupt() {
    call(chn_cancel_new, &interrupt_token);
    struct sigaction action = {};
    action.sa_handler = on_interrupt;
    action.sa_flags = SA_RESETHAND; // and no SA_RESTART
    sigaction(SIGINT, &action, nullptr);
    return interrupt_token;
}

void fail_if_interrupted() {
    if (interrupted != 0) throw Failure("cancelled");
}

} // namespace cli
