#pragma once

// Owners for the library's handles, and its errors as exceptions.

#include <chnative/chnative.h>

#include <exception>
#include <memory>
#include <stdexcept>
#include <string>
#include <string_view>

namespace cli {

// Ends the command with a message and status 1.
struct Failure : std::runtime_error {
    explicit Failure(const std::string &message, int32_t code = 0)
        : runtime_error(message), server_code(code) {}

    int32_t server_code; // 0 unless the server sent an exception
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
    if (status < 0) throw Failure(chn_error_message(error), chn_error_exception_code(error, 0));
    return status;
}

// The same for one that gives a handle before the error. The result is null after CHN_DONE or CHN_AGAIN.
template <class Handle>
Handle make(auto function, auto... arguments) {
    typename Handle::pointer made = nullptr;
    call(function, arguments..., &made);
    return Handle(made);
}

inline std::string_view column_name(const chn_block *block, size_t index) {
    size_t size = 0;
    const char *name = chn_block_column_name(block, index, &size);
    return {name, size};
}

// Of a String column.
inline std::string_view string_at(const chn_block *block, size_t column, size_t row) {
    const uint64_t *offsets = nullptr;
    const char *bytes = nullptr;
    call(chn_column_strings, chn_block_column(block, column), &offsets, &bytes);
    return {bytes + offsets[row], offsets[row + 1] - offsets[row]};
}

// A block of one String column with one row.
inline Block string_block(std::string_view text) {
    const auto builder = make<Builder>(chn_builder_new, nullptr);
    call(chn_builder_add_column, builder.get(), "data", CHN_CSTR, "String", CHN_CSTR);
    call(chn_builder_put_raw, builder.get(), text.data(), text.size());
    call(chn_builder_end_row, builder.get());
    return make<Block>(chn_builder_finish, builder.get());
}

// An exception cannot pass through the library, so a callback's is kept here until the call has returned.
class CallbackGuard {
public:
    chn_status inside(auto &&callback) noexcept {
        try {
            return callback();
        } catch (...) {
            caught_ = std::current_exception();
            return CHN_ERR_CALLBACK;
        }
    }

    auto around(auto &&library_call) {
        try {
            return library_call();
        } catch (const Failure &) {
            if (caught_) std::rethrow_exception(caught_);
            throw;
        }
    }

private:
    std::exception_ptr caught_;
};

} // namespace cli
