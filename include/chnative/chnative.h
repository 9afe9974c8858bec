/* libchnative: a ClickHouse client and Native format library. This header includes all the others.
 *
 * These rules hold for every function:
 *
 * Failure. A call that can fail returns a chn_status, negative on failure, and takes `chn_error **error`
 *   last. That may be NULL. Otherwise a failure stores an error there for the caller to free, unless one is
 *   there already; success leaves it alone. So set it to NULL first. Output handles are NULL after a failure.
 *
 * Misuse. A NULL handle, an index out of range or a call out of turn gives CHN_ERR_MISUSE, or 0 or NULL from
 *   a function that returns no status.
 *
 * Ownership. A handle given through a `chn_x **` argument is the caller's, to pass to chn_x_free. A pointer
 *   to const that a call returns is borrowed, and lasts as long as the handle it came from unless the call
 *   says otherwise. The library copies what it needs of its arguments, unless the call says otherwise.
 *
 * Freeing. chn_x_free(NULL) does nothing. Handles may be freed in any order, and no free waits for the
 *   network. Any free may come from another thread, as a garbage collector's do, once no call is using that
 *   handle; a result or an insert may be freed so even while its connection is in use.
 *
 * Threads. Pools, blocks (with their columns and types), errors and cancel tokens are thread-safe. Any other
 *   handle belongs to one thread at a time, and may move between threads.
 *
 * Text. Text that may hold any byte comes with its size; pass CHN_CSTR for a NUL-terminated string. Text that
 *   the library returns is NUL-terminated, and its size is stored through `size` unless that is NULL.
 *
 * Waiting. Calls on a connection block by default. After chn_conn_set_wait, one that cannot finish in time
 *   returns CHN_AGAIN: make the same call again, with the same arguments.
 *
 * The process. There is no set-up call. The library prints nothing, installs no signal handler and raises
 *   no SIGPIPE. It starts threads only for name lookup, during an HTTP transfer, or when an option asks.
 */
#ifndef CHNATIVE_CHNATIVE_H
#define CHNATIVE_CHNATIVE_H

#include <chnative/arrow.h>
#include <chnative/base.h>
#include <chnative/block.h>
#include <chnative/builder.h>
#include <chnative/cancel.h>
#include <chnative/cell.h>
#include <chnative/conn.h>
#include <chnative/error.h>
#include <chnative/feed.h>
#include <chnative/framing.h>
#include <chnative/insert.h>
#include <chnative/loop.h>
#include <chnative/options.h>
#include <chnative/pool.h>
#include <chnative/query.h>
#include <chnative/result.h>
#include <chnative/server.h>
#include <chnative/stream.h>
#include <chnative/text.h>
#include <chnative/type.h>
#include <chnative/version.h>

#endif
