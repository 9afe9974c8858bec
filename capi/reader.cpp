#include "base/callback.hpp"
#include "guard.hpp"
#include "handles.hpp"
#include "native/diagnose.hpp"
#include "options_handle.hpp"
#include "reader_handle.hpp"

using namespace chn;
using namespace chn::capi;

struct chn_reader {
public:
    // With no `read`, the bytes are those of `data`.
    chn_reader(const Options &options, chn_read_fn read, std::shared_ptr<void> context, Bytes data)
        : memory_(std::make_shared<Memory>(options.max_free_bytes)), active_(std::in_place, memory_),
          shape_{options.format, options.compression.has_value()}, limits_(options.limits),
          stream_(shape_, options.limits, memory_, options.compression_threads), read_(read),
          context_(std::move(context)), data_(data), arrow_(options.arrow) {}

    const arrow::ExportOptions &arrow_options() const { return arrow_; }

    chn_status next(BlockPtr &block) {
        if (failure_) std::rethrow_exception(failure_);
        try {
            return decode(block);
        } catch (Error &error) {
            if (error.status != CHN_ERR_CALLBACK) add_likely_cause(error);
            stop();
            throw;
        } catch (...) {
            stop();
            throw;
        }
    }

private:
    chn_status decode(BlockPtr &block) {
        while (!(block = stream_.next())) {
            if (at_end_) {
                stream_.finish();
                active_.reset();
                return CHN_DONE;
            }
            size_t count = 0;
            if (!fetch(stream_.space(), count)) return CHN_AGAIN;
            stream_.commit(count);
        }
        return CHN_OK;
    }

    // Returns false if the source has nothing yet.
    bool fetch(MutableBytes space, size_t &count) {
        if (read_ == nullptr) {
            count = std::min(space.size(), data_.size() - fetched_);
            copy_bytes(space.data(), data_.subspan(fetched_).data(), count);
            at_end_ = count == 0;
        } else {
            const chn_status status = read_(context_.get(), space.data(), space.size(), &count);
            if (status == CHN_AGAIN) return false;
            at_end_ = status == CHN_DONE;
            if (at_end_) {
                count = 0;
                return true;
            }
            check_transfer("read", status, count, space.size());
            head_.append(space.first(std::min(count, diagnosed_bytes - head_.size())));
        }
        fetched_ += count;
        return true;
    }

    void add_likely_cause(Error &error) {
        const Bytes head = read_ != nullptr ? Bytes(head_.data(), head_.size())
                                            : data_.first(std::min(data_.size(), diagnosed_bytes));
        const bool is_whole =
            read_ != nullptr ? at_end_ && fetched_ == head.size() : data_.size() == head.size();
        const std::string cause = likely_cause({head, is_whole, limits_}, shape_);
        if (!cause.empty()) error.message = concat(cause, " (", error.message, ")");
    }

    void stop() {
        failure_ = std::current_exception();
        active_.reset();
    }

    MemoryPtr memory_;
    std::optional<ActiveStream> active_;
    StreamShape shape_;
    Limits limits_;
    StreamReader stream_;

    chn_read_fn read_;
    std::shared_ptr<void> context_;
    Bytes data_;
    arrow::ExportOptions arrow_;
    Buffer head_; // the first bytes from `read_`, which tell what sort of file a failed one is
    size_t fetched_ = 0;
    bool at_end_ = false;
    std::exception_ptr failure_;
};

chn_status chn::capi::next_block(chn_reader &reader, BlockPtr &block) {
    return reader.next(block);
}

const arrow::ExportOptions &chn::capi::arrow_options(const chn_reader &reader) {
    return reader.arrow_options();
}

chn_status chn_reader_new(const chn_options *options, chn_read_fn read, chn_release_fn release, void *context,
                          chn_reader **reader, chn_error **error) {
    return guard(error, [&] {
        const std::shared_ptr<void> owned = own_context(context, release);
        chn_reader *&made = output(reader, "reader");
        required(read, "read");
        made = new chn_reader(options_or_defaults(options), read, owned, {});
    });
}

chn_status chn_reader_new_memory(const chn_options *options, const void *data, size_t size,
                                 chn_release_fn release, void *context, chn_reader **reader,
                                 chn_error **error) {
    return guard(error, [&] {
        const std::shared_ptr<void> owned = own_context(context, release);
        chn_reader *&made = output(reader, "reader");
        const auto *bytes = static_cast<const uint8_t *>(data);
        if (size != 0) required(bytes, "data");
        made = new chn_reader(options_or_defaults(options), nullptr, owned, {bytes, size});
    });
}

chn_status chn_reader_next(chn_reader *reader, chn_block **block, chn_error **error) {
    return guard(error, [&] {
        return pull_into_handle(output(block, "block"),
                                [&](BlockPtr &next) { return required(reader, "reader").next(next); });
    });
}

void chn_reader_free(chn_reader *reader) {
    delete reader;
}
