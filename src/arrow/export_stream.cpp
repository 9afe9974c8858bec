#include "arrow/export.hpp"
#include "arrow/metadata.hpp"
#include "base/error.hpp"

#include <cerrno>

namespace chn::arrow {
namespace {

class ExportedStream {
public:
    ExportedStream(BlockPtr first, const ExportOptions &options)
        : batch_(batch_field(*first, options)), ahead_(std::move(first)) {}

    static ExportedStream &of(ArrowArrayStream *stream) {
        return *static_cast<ExportedStream *>(stream->private_data);
    }

    int get_schema(ArrowSchema *schema) {
        return attempt([&] {
            *schema = export_schema(batch_).hand_over();
            return 0;
        });
    }

    int get_next(ArrowArray *array) {
        *array = {};
        // Whatever a consumer does after a failure, it must not be told that the stream is complete.
        if (failure_ != 0) return failure_;
        return attempt([&] { return export_next(*array); });
    }

    const char *last_error() const {
        if (failure_ == 0)
            return waiting_ ? "the next block has not arrived, and the source does not block" : nullptr;
        return failure_ == ENOMEM ? "out of memory" : message_.c_str();
    }

    void rethrow_failure() const {
        if (failure_ == ENOMEM) throw std::bad_alloc();
        if (cause_) throw Error(*cause_);
    }

    std::unique_ptr<BlockSource> source;

private:
    template <class Step>
    int attempt(Step &&step) {
        try {
            try {
                return step();
            } catch (const Error &error) {
                cause_ = error;
                message_ = printable(error.message);
                failure_ = error.status == CHN_ERR_VALUE || error.status == CHN_ERR_TYPE ? EINVAL : EIO;
            }
        } catch (const std::exception &) {
            failure_ = ENOMEM; // the standard library throws here only for sizes that cannot be allocated
        }
        source.reset();
        return failure_;
    }

    int export_next(ArrowArray &array) {
        BlockPtr block = std::move(ahead_);
        while (!block || block->rows == 0) {
            const chn_status status = source ? source->next(block) : CHN_DONE;
            waiting_ = status == CHN_AGAIN;
            if (waiting_) return EAGAIN;
            if (status == CHN_DONE) {
                source.reset(); // so that a consumer that lingers does not hold the connection
                return 0;
            }
        }
        check_columns(*block);
        array = export_block(batch_, block, rows_).hand_over();
        rows_ += block->rows;
        return 0;
    }

    // A file's blocks need not be alike.
    void check_columns(const Block &block) const {
        const std::vector<Field> &fields = batch_.children;
        if (block.columns.size() != fields.size()) {
            fail(CHN_ERR_TYPE, "the block at row ", rows_, " has ", block.columns.size(),
                 " columns, but the stream's schema has ", fields.size());
        }
        for (size_t i = 0; i < fields.size(); i++) {
            const Type &type = *block.columns[i].type;
            if (arrow_name(block.names[i]) == fields[i].name && interchangeable(type, *fields[i].type))
                continue;
            fail(CHN_ERR_TYPE, "the block at row ", rows_, " has the column ", in_quotes(block.names[i]),
                 " of type ", in_quotes(type.name()), " where the stream's schema has ",
                 in_quotes(fields[i].name), " of type ", in_quotes(fields[i].type->name()));
        }
    }

    Field batch_;
    BlockPtr ahead_;
    uint64_t rows_ = 0;
    bool waiting_ = false;
    int failure_ = 0;
    std::optional<Error> cause_;
    std::string message_;
};

const char *last_stream_error(ArrowArrayStream *stream) {
    return ExportedStream::of(stream).last_error();
}

} // namespace

ArrowArrayStream export_stream(BlockPtr first, const ExportOptions &options,
                               std::unique_ptr<BlockSource> source) {
    auto state = std::make_unique<ExportedStream>(std::move(first), options);
    state->source = std::move(source);
    ArrowArrayStream stream{};
    stream.get_schema = [](ArrowArrayStream *self, ArrowSchema *out) {
        return ExportedStream::of(self).get_schema(out);
    };
    stream.get_next = [](ArrowArrayStream *self, ArrowArray *out) {
        return ExportedStream::of(self).get_next(out);
    };
    stream.get_last_error = last_stream_error;
    stream.release = release_private<ExportedStream>;
    stream.private_data = state.release();
    return stream;
}

void rethrow_stream_failure(const ArrowArrayStream &stream) {
    if (stream.release == nullptr || stream.get_last_error != last_stream_error)
        fail(CHN_ERR_MISUSE, "the Arrow stream has been released, or was not exported by this library");
    static_cast<const ExportedStream *>(stream.private_data)->rethrow_failure();
}

} // namespace chn::arrow
