// Any sequence of calls to the C API, in or out of turn, with handles that may be NULL and are freed in any
// order. Connections talk to a made-up server through their own transport, so nothing opens a socket.

#include "calls_data.hpp"
#include "calls_network.hpp"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    constexpr int most_calls = 300;
    {
        Caller caller(data, size);
        for (int count = 0; count < most_calls && caller.input.remaining_bytes() != 0; count++) {
            switch (caller.below(9)) {
            case 0: call_builder(caller); break;
            case 1: call_rows(caller); break;
            case 2: call_slots(caller); break;
            case 3: call_block(caller); break;
            case 4: call_file(caller); break;
            case 5: call_query(caller); break;
            case 6: call_connection(caller); break;
            case 7: call_operation(caller); break;
            default: let_server_speak(caller);
            }
        }
    }
    require(Caller::lent == 0, "whatever was lent has been released once");
    return 0;
}
