#include "client_handles.hpp"
#include "guard.hpp"
#include "options_handle.hpp"

#include <chnative/pool.h>

using namespace chn;
using namespace chn::capi;

struct chn_pool {
    std::shared_ptr<Pool> pool;
};

chn_status chn_pool_new(const chn_options *options, chn_pool **pool, chn_error **error) {
    return guard(error, [&] {
        chn_pool *&made = output(pool, "pool");
        made = new chn_pool{std::make_shared<Pool>(required(options, "options").options)};
    });
}

chn_status chn_pool_acquire(chn_pool *pool, chn_conn **conn, chn_error **error) {
    return guard(error, [&] {
        chn_conn *&made = output(conn, "conn");
        made = new chn_conn{std::make_shared<Connection>(required(pool, "pool").pool)};
    });
}

chn_status chn_pool_set_credentials(chn_pool *pool, const chn_options *options, chn_error **error) {
    return guard(error, [&] {
        required(pool, "pool").pool->context()->set_credentials(required(options, "options").options);
    });
}

size_t chn_pool_number(const chn_pool *pool, int32_t which) {
    if (pool == nullptr) return 0;
    const Pool::Counts counts = pool->pool->counts();
    switch (which) {
    case CHN_POOL_IN_USE: return counts.in_use;
    case CHN_POOL_IDLE: return counts.idle;
    case CHN_POOL_WAITING: return counts.waiting;
    default: return 0;
    }
}

void chn_pool_free(chn_pool *pool) {
    if (pool != nullptr) pool->pool->close();
    delete pool;
}
