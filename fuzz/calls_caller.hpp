#pragma once

// The handles that a sequence of calls holds, and the choices that it takes from its input.

#include "native_input.hpp"

#include <fuzzer/FuzzedDataProvider.h>

#include <array>
#include <utility>

class Caller {
public:
    // Two of a kind. Either may be NULL.
    template <class T, void (*release)(T *)>
    class Handles {
    public:
        explicit Handles(Caller &caller) : caller_(caller) {}
        Handles(const Handles &) = delete;
        ~Handles() {
            for (T *handle : handles_) release(handle);
        }

        T *&any() { return handles_[caller_.below(4) / 3]; }
        void keep(T *handle) { release(std::exchange(any(), handle)); }

        // Calls a function that makes a handle.
        template <class... Parameters, class... Arguments>
        T *make(chn_status (*function)(Parameters...), Arguments... arguments) {
            T *made = nullptr;
            const chn_status status = caller_.call(function, arguments..., &made);
            require((made != nullptr) == (status == CHN_OK), "a handle comes with success alone");
            if (made != nullptr) keep(made);
            return made;
        }

    private:
        Caller &caller_;
        std::array<T *, 2> handles_{};
    };

    Caller(const uint8_t *data, size_t size) : input(data, size) {}

    size_t below(size_t count) { return input.ConsumeIntegralInRange<size_t>(0, count - 1); }
    int32_t small() { return input.ConsumeIntegral<int8_t>(); }
    std::string bytes() { return input.ConsumeRandomLengthString(40); }

    template <size_t count>
    std::string text(const char *const (&usual)[count]) {
        const size_t choice = below(count + 1);
        return choice < count ? usual[choice] : bytes();
    }

    template <class... Parameters, class... Arguments>
    chn_status call(chn_status (*function)(Parameters...), Arguments... arguments) {
        chn_error *error = nullptr;
        const chn_status status = function(arguments..., &error);
        require((status < 0) == (error != nullptr), "an error comes with a failure alone");
        const bool is_ours = status == CHN_ERR_INTERNAL || status == CHN_ERR_NO_MEMORY;
        require(!is_ours, chn_error_message(error));
        chn_error_free(error);
        return status;
    }

    // Counts what the library has to release.
    static inline int lent = 0;
    template <class T>
    static T *lend(T thing) {
        lent++;
        return new T(std::move(thing));
    }
    template <class T>
    static void take_back(void *thing) {
        lent--;
        delete static_cast<T *>(thing);
    }

    FuzzedDataProvider input;
    std::shared_ptr<std::string> unread = std::make_shared<std::string>(); // what the server has said
    Handles<chn_options, chn_options_free> options{*this};
    Handles<chn_conn, chn_conn_free> conns{*this};
    Handles<chn_result, chn_result_free> results{*this};
    Handles<chn_insert, chn_insert_free> inserts{*this};
    Handles<chn_query, chn_query_free> queries{*this};
    Handles<chn_cancel, chn_cancel_free> cancels{*this};
    Handles<chn_builder, chn_builder_free> builders{*this};
    Handles<chn_block, chn_block_free> blocks{*this};
    Handles<chn_writer, chn_writer_free> writers{*this};
    Handles<chn_formatter, chn_formatter_free> formatters{*this};
};
