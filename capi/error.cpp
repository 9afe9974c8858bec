#include "client/transient.hpp"
#include "guard.hpp"
#include "session/server_codes.hpp"

#include <chnative/error.h>

#include <new>

using namespace chn;
using namespace chn::capi;

struct chn_error {
    Error error;
};

namespace {

// Handed out when there is no memory for an error of its own. The message is short enough to need none.
chn_error out_of_memory{Error(CHN_ERR_NO_MEMORY, "out of memory")};

void store_error(chn_error **destination, const Error &error) {
    if (destination == nullptr || *destination != nullptr) return;
    Error shown = error;
    shown.message = printable(error.message);
    *destination = new chn_error{std::move(shown)};
}

const ServerException *exception_at(const chn_error *error, size_t index) {
    return index < chn_error_exception_count(error) ? &error->error.exceptions[index] : nullptr;
}

} // namespace

chn_status chn::capi::report_current_exception(chn_error **error) noexcept {
    try {
        try {
            throw;
        } catch (const Error &failure) {
            store_error(error, failure);
            return failure.status;
        } catch (const std::bad_alloc &) {
            throw;
        } catch (const std::exception &failure) {
            store_error(error, Error(CHN_ERR_INTERNAL, concat("internal error: ", failure.what())));
            return CHN_ERR_INTERNAL;
        } catch (...) {
            store_error(error, Error(CHN_ERR_CALLBACK, "a callback threw an exception"));
            return CHN_ERR_CALLBACK;
        }
    } catch (const std::bad_alloc &) {
        if (error != nullptr && *error == nullptr) *error = &out_of_memory;
        return CHN_ERR_NO_MEMORY;
    }
}

const char *chn_status_name(chn_status status) {
    switch (status) {
    case CHN_OK: return "CHN_OK";
    case CHN_DONE: return "CHN_DONE";
    case CHN_AGAIN: return "CHN_AGAIN";
    case CHN_NULL: return "CHN_NULL";
    case CHN_ERR_MISUSE: return "CHN_ERR_MISUSE";
    case CHN_ERR_NO_MEMORY: return "CHN_ERR_NO_MEMORY";
    case CHN_ERR_INTERNAL: return "CHN_ERR_INTERNAL";
    case CHN_ERR_OPTION: return "CHN_ERR_OPTION";
    case CHN_ERR_TYPE: return "CHN_ERR_TYPE";
    case CHN_ERR_VALUE: return "CHN_ERR_VALUE";
    case CHN_ERR_UNSUPPORTED: return "CHN_ERR_UNSUPPORTED";
    case CHN_ERR_LIMIT: return "CHN_ERR_LIMIT";
    case CHN_ERR_FORMAT: return "CHN_ERR_FORMAT";
    case CHN_ERR_CHECKSUM: return "CHN_ERR_CHECKSUM";
    case CHN_ERR_PROTOCOL: return "CHN_ERR_PROTOCOL";
    case CHN_ERR_SERVER: return "CHN_ERR_SERVER";
    case CHN_ERR_CONNECT: return "CHN_ERR_CONNECT";
    case CHN_ERR_NETWORK: return "CHN_ERR_NETWORK";
    case CHN_ERR_TLS: return "CHN_ERR_TLS";
    case CHN_ERR_HTTP: return "CHN_ERR_HTTP";
    case CHN_ERR_TIMEOUT: return "CHN_ERR_TIMEOUT";
    case CHN_ERR_CANCELLED: return "CHN_ERR_CANCELLED";
    case CHN_ERR_BUSY: return "CHN_ERR_BUSY";
    case CHN_ERR_OUTCOME_UNKNOWN: return "CHN_ERR_OUTCOME_UNKNOWN";
    case CHN_ERR_CALLBACK: return "CHN_ERR_CALLBACK";
    default: return "an unknown status";
    }
}

chn_status chn_error_status(const chn_error *error) {
    return error != nullptr ? error->error.status : CHN_OK;
}

const char *chn_error_message(const chn_error *error) {
    return error != nullptr ? error->error.what() : nullptr;
}

int32_t chn_error_connection_alive(const chn_error *error) {
    return error != nullptr && error->error.connection_alive;
}

int32_t chn_error_retry_safe(const chn_error *error) {
    return error != nullptr && error->error.retry_safe;
}

int32_t chn_error_transient(const chn_error *error) {
    return error != nullptr && is_transient(error->error);
}

size_t chn_error_exception_count(const chn_error *error) {
    return error != nullptr ? error->error.exceptions.size() : 0;
}

int32_t chn_error_exception_code(const chn_error *error, size_t index) {
    const ServerException *exception = exception_at(error, index);
    return exception != nullptr ? exception->code : 0;
}

const char *chn_error_exception_text(const chn_error *error, size_t index, int32_t which, size_t *size) {
    const ServerException *exception = exception_at(error, index);
    if (exception == nullptr) return text_result(nullptr, size);
    switch (which) {
    case CHN_EXCEPTION_NAME: return text_result(&exception->name, size);
    case CHN_EXCEPTION_MESSAGE: return text_result(&exception->message, size);
    case CHN_EXCEPTION_STACK_TRACE: return text_result(&exception->stack_trace, size);
    default: return text_result(nullptr, size);
    }
}

const char *chn_exception_code_name(int32_t code) {
    return server_code_name(code);
}

void chn_error_free(chn_error *error) {
    if (error != &out_of_memory) delete error;
}
