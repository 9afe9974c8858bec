// Any Native stream, out to Arrow and back. The lossless form keeps every value. Any other form, sliced
// anyhow and taken as any type, is converted or properly refused.

#include "native_input.hpp"

namespace {

constexpr const char *target_types[] = {
    "Int8",
    "UInt64",
    "Int256",
    "Float32",
    "BFloat16",
    "Bool",
    "Decimal(9, 2)",
    "Decimal(50, 10)",
    "Date",
    "Date32",
    "DateTime",
    "DateTime64(9)",
    "Time64(3)",
    "IntervalDay",
    "IntervalMonth",
    "UUID",
    "IPv4",
    "IPv6",
    "Enum8('a' = 1, '' = 2)",
    "String",
    "FixedString(4)",
    "Nullable(Int32)",
    "LowCardinality(Nullable(String))",
    "Array(Int16)",
    "Array(Nullable(String))",
    "Map(String, UInt8)",
    "Tuple(Int64, String)",
    "Point",
    "Variant(Int64, String, Array(UInt8))",
    "Dynamic",
    "JSON",
    "QBit(Float32, 2)",
};

struct Batch {
    Batch() = default;
    Batch(const Batch &) = delete;
    ~Batch() {
        if (schema.release != nullptr) schema.release(&schema);
        if (array.release != nullptr) array.release(&array);
    }

    ArrowSchema schema{};
    ArrowArray array{};
};

bool succeeded(chn_status status) {
    require(status != CHN_ERR_INTERNAL && status != CHN_ERR_NO_MEMORY, "a proper error");
    return status == CHN_OK;
}

Decoded import_batch(const chn_block *header, Batch &batch) {
    Decoded decoded;
    chn_block *block = nullptr;
    decoded.status = chn_block_import_arrow(header, &batch.schema, &batch.array, 0, &block, nullptr);
    if (succeeded(decoded.status)) decoded.blocks.emplace_back(block, chn_block_free);
    require(batch.array.release == nullptr, "the array is taken over");
    return decoded;
}

void check_lossless(const Decoded &original) {
    static const OwnedOptions lossless = make_options(4, {"arrow_lossless"});
    const chn_block *block = original.blocks[0].get();
    Batch batch;
    if (!succeeded(chn_block_export_arrow(block, lossless.get(), &batch.schema, &batch.array, nullptr)))
        return;
    const Decoded again = import_batch(block, batch);
    // A file may hold what an insert may not, such as an Enum's value that has no label.
    if (again.status == CHN_OK)
        require(text_of(again) == text_of(original), "the lossless form keeps values");
}

OwnedBlock header_of_type(const ArrowSchema &schema, const char *type) {
    chn_builder *builder = nullptr;
    chn_block *header = nullptr;
    chn_builder_new(nullptr, &builder, nullptr);
    for (int64_t i = 0; i < schema.n_children; i++) {
        chn_builder_add_column(builder, schema.children[i]->name, CHN_CSTR, type, CHN_CSTR, nullptr);
    }
    chn_builder_finish(builder, &header, nullptr);
    chn_builder_free(builder);
    return {header, chn_block_free};
}

void check_conversion(const chn_block *block, uint8_t target, uint8_t form) {
    constexpr const char *variant_forms[] = {"sparse_union", "dense_union", "struct", "text"};
    const OwnedOptions options = make_options(0, {});
    set_option(options, "arrow_variant", variant_forms[form % 4]);
    set_option(options, "arrow_strings", (form & 4) != 0 ? "binary" : "utf8");
    set_option(options, "arrow_dynamic", (form & 8) != 0 ? "binary" : "text");
    set_option(options, "arrow_numbers", (form & 16) != 0 ? "raw" : "typed");
    Batch batch;
    if (!succeeded(chn_block_export_arrow(block, options.get(), &batch.schema, &batch.array, nullptr)))
        return;

    batch.array.offset = std::min<int64_t>(form >> 5, batch.array.length);
    batch.array.length -= batch.array.offset;
    // One column at a time, since the first refusal would hide the others.
    if (batch.schema.n_children > 1) {
        const int64_t chosen = target / std::size(target_types) % batch.schema.n_children;
        std::swap(batch.schema.children[0], batch.schema.children[chosen]);
        std::swap(batch.array.children[0], batch.array.children[chosen]);
        batch.schema.n_children = batch.array.n_children = 1;
    }
    const OwnedBlock header = header_of_type(batch.schema, target_types[target % std::size(target_types)]);
    text_of(import_batch(target == UINT8_MAX ? nullptr : header.get(), batch));
}

} // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    constexpr size_t choices = 3;
    if (size < choices) return 0;
    const std::string_view bytes(reinterpret_cast<const char *>(data) + choices, size - choices);
    Decoded decoded = decode(reading_options(data[0]), {bytes, SIZE_MAX});
    if (decoded.blocks.empty()) return 0;
    decoded.blocks.erase(decoded.blocks.begin() + 1, decoded.blocks.end());
    check_lossless(decoded);
    check_conversion(decoded.blocks[0].get(), data[1], data[2]);
    return 0;
}
