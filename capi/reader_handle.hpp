#pragma once

#include "arrow/options.hpp"
#include "native/file_reader.hpp"

#include <chnative/stream.h>

struct chn_reader {
    chn::FileReader file;
    chn::arrow::ExportOptions arrow;
};

namespace chn::capi {

// chn_reader_next for the rest of the C API: a failure is thrown.
inline chn_status next_block(chn_reader &reader, BlockPtr &block) {
    return reader.file.next(block);
}

inline const arrow::ExportOptions &arrow_options(const chn_reader &reader) {
    return reader.arrow;
}

} // namespace chn::capi
