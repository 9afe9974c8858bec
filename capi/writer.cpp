#include "guard.hpp"
#include "handles.hpp"
#include "native/file_writer.hpp"
#include "options_handle.hpp"

#include <chnative/stream.h>

using namespace chn;
using namespace chn::capi;

struct chn_writer {
    FileWriter file;
};

chn_status chn_writer_new(const chn_options *options, chn_write_fn write, void *context, chn_writer **writer,
                          chn_error **error) {
    return guard(error, [&] {
        chn_writer *&made = output(writer, "writer");
        const Options &given = options_or_defaults(options);
        const FileWriterConfig config{given.format, given.encodings, given.compression, given.max_free_bytes};
        made = new chn_writer{FileWriter(config, write, context)};
    });
}

chn_status chn_writer_write(chn_writer *writer, const chn_block *block, chn_error **error) {
    return guard(error,
                 [&] { return required(writer, "writer").file.write(required(block, "block").block); });
}

const void *chn_writer_take(chn_writer *writer, size_t *size) {
    const Bytes bytes = writer != nullptr ? writer->file.take() : Bytes();
    if (size != nullptr) *size = bytes.size();
    return bytes.data();
}

void chn_writer_free(chn_writer *writer) {
    delete writer;
}
