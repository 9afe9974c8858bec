#include "client_handles.hpp"
#include "guard.hpp"

#include <chnative/loop.h>

using namespace chn;
using namespace chn::capi;

chn_status chn_loop_new(chn_loop **loop, chn_error **error) {
    return guard(error, [&] {
        chn_loop *&made = output(loop, "loop");
        made = new chn_loop;
    });
}

chn_status chn_loop_watch(chn_loop *loop, chn_conn *conn, void *tag, chn_error **error) {
    return guard(error,
                 [&] { required(conn, "conn").connection->watch_in(required(loop, "loop").loop, tag); });
}

chn_status chn_loop_next(chn_loop *loop, int64_t timeout_ms, void **tag, chn_error **error) {
    return guard(error, [&] {
        void *&ready = output(tag, "tag");
        return required(loop, "loop").loop.next(wait_limit(timeout_ms), ready);
    });
}

void chn_loop_free(chn_loop *loop) {
    delete loop;
}
