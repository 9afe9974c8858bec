/* Cancel tokens. A token serves one operation, so that a late cancel cannot hit the next. */
#ifndef CHNATIVE_CANCEL_H
#define CHNATIVE_CANCEL_H

#include <chnative/base.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Makes a token to pass to the call that starts an operation, which takes a reference of its own. */
chn_status chn_cancel_new(chn_cancel **cancel, chn_error **error);

/* Makes the operation fail with CHN_ERR_CANCELLED, wakes a call that is blocked in it, and stops its query on
 * the server. Safe from any thread and from a signal handler, before, during or after the operation. */
void chn_cancel_fire(chn_cancel *cancel);

/* Adds a reference and returns `cancel`. Each reference is dropped by one chn_cancel_free. */
chn_cancel *chn_cancel_retain(chn_cancel *cancel);
void chn_cancel_free(chn_cancel *cancel);

#ifdef __cplusplus
}
#endif
#endif
