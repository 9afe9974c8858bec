#include "guard.hpp"
#include "handles.hpp"
#include "options_handle.hpp"
#include "reader_handle.hpp"

using namespace chn;
using namespace chn::capi;

namespace {

chn_reader *new_reader(const chn_options *given, ByteSource source) {
    const Options &options = options_or_defaults(given);
    FileReaderConfig config{{options.format, options.compression.has_value()},
                            options.limits,
                            options.max_free_bytes,
                            options.allocator,
                            options.compression_threads,
                            options.file_time_zone};
    return new chn_reader{FileReader(std::move(config), std::move(source)), options.arrow};
}

} // namespace

chn_status chn_reader_new(const chn_options *options, chn_read_fn read, chn_release_fn release, void *context,
                          chn_reader **reader, chn_error **error) {
    return guard(error, [&] {
        const std::shared_ptr<void> owned = own_context(context, release);
        chn_reader *&made = output(reader, "reader");
        required(read, "read");
        made = new_reader(options, {read, owned, {}});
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
        made = new_reader(options, {nullptr, owned, {bytes, size}});
    });
}

chn_status chn_reader_next(chn_reader *reader, chn_block **block, chn_error **error) {
    return guard(error, [&] {
        return pull_into_handle(output(block, "block"),
                                [&](BlockPtr &next) { return required(reader, "reader").file.next(next); });
    });
}

void chn_reader_free(chn_reader *reader) {
    delete reader;
}
