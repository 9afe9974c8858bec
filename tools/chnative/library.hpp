#pragma once

// Owners for the library's handles, and its errors as exceptions.

#include <chnative/chnative.h>

#include <memory>
#include <stdexcept>
#include <string>
#include <string_view>

namespace cli {

// Ends the command with a message and status 1.
struct Failure : std::runtime_error {
    using std::runtime_error::runtime_error;
};

template <auto Free>
struct FreeWith {
    void operator()(auto *handle) const { Free(handle); }
};

template <class T, auto Free>
using Owned = std::unique_ptr<T, FreeWith<Free>>;

using Block = Owned<chn_block, chn_block_free>;
using Builder = Owned<chn_builder, chn_builder_free>;
using Connection = Owned<chn_conn, chn_conn_free>;
using Insert = Owned<chn_insert, chn_insert_free>;
using Options = Owned<chn_options, chn_options_free>;
using Query = Owned<chn_query, chn_query_free>;
using Reader = Owned<chn_reader, chn_reader_free>;
using Result = Owned<chn_result, chn_result_free>;
using Writer = Owned<chn_writer, chn_writer_free>;

// Calls a function whose last parameter is the error. Returns CHN_OK, CHN_DONE or CHN_AGAIN.
chn_status call(auto function, auto... arguments) {
    chn_error *error = nullptr;
    const chn_status status = function(arguments..., &error);
    const Owned<chn_error, chn_error_free> owner(error);
    if (status < 0) throw Failure(chn_error_message(error));
    return status;
}

// The same for one that gives a handle before the error. The result is null after CHN_DONE or CHN_AGAIN.
template <class Handle>
Handle make(auto function, auto... arguments) {
    typename Handle::pointer made = nullptr;
    call(function, arguments..., &made);
    return Handle(made);
}

} // namespace cli
