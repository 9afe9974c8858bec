// Any bytes as a Native stream. What decodes must decode alike when it is split, have a text, and come back
// with the same values from each way of writing it.

#include "native_input.hpp"

namespace {

void check_round_trip(const Decoded &decoded, const std::string &text, uint8_t choice) {
    const OwnedOptions options =
        make_options(choice, {"binary_types", "write_flattened", "write_compact_variants", "write_sparse",
                              "write_replicated", "write_detached"});
    chn_writer *writer = nullptr;
    chn_writer_new(options.get(), nullptr, nullptr, &writer, nullptr);
    chn_status status = CHN_OK;
    for (const OwnedBlock &block : decoded.blocks) status = chn_writer_write(writer, block.get(), nullptr);
    require(status != CHN_ERR_INTERNAL, "a proper error from the writer");
    if (status == CHN_OK) {
        size_t size = 0;
        const auto *bytes = static_cast<const char *>(chn_writer_take(writer, &size));
        const Decoded again = decode(options, {{bytes, size}, SIZE_MAX});
        require(again.status == CHN_DONE, "what was written decodes");
        require(text_of(again) == text, "what was written has the same values");
    }
    chn_writer_free(writer);
}

} // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    constexpr size_t choices = 3;
    if (size < choices) return 0;
    const std::string_view bytes(reinterpret_cast<const char *>(data) + choices, size - choices);
    const OwnedOptions &options = reading_options(data[0]);

    const Decoded whole = decode(options, {bytes, SIZE_MAX});
    if (whole.blocks.empty() && data[1] % 8 != 0) return 0;
    const Decoded split = decode(options, {bytes, size_t{data[1]} / 8 + 1});
    const std::string text = text_of(whole);
    require((split.status == CHN_DONE) == (whole.status == CHN_DONE), "a split changes no outcome");
    require(text_of(split) == text, "a split changes no value");
    check_round_trip(whole, text, data[2]);
    return 0;
}
