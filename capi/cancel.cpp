#include "client_handles.hpp"
#include "guard.hpp"

#include <chnative/cancel.h>

using namespace chn;
using namespace chn::capi;

chn_status chn_cancel_new(chn_cancel **cancel, chn_error **error) {
    return guard(error, [&] {
        chn_cancel *&made = output(cancel, "cancel");
        made = new chn_cancel;
    });
}

void chn_cancel_fire(chn_cancel *cancel) {
    if (cancel != nullptr) cancel->token->fire();
}

chn_cancel *chn_cancel_retain(chn_cancel *cancel) {
    if (cancel != nullptr) cancel->references++;
    return cancel;
}

void chn_cancel_free(chn_cancel *cancel) {
    if (cancel != nullptr && --cancel->references == 0) delete cancel;
}
