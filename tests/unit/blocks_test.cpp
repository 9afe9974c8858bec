// Blocks so wide or deep that they could overflow the stack.

#include "base/buffer.hpp"

#include <chnative/chnative.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <string>

namespace {

void push_sized(chn::Buffer &out, std::string_view text) {
    out.push_varuint(text.size());
    out.append(chn::as_bytes(text));
}

// Gives `bytes` in pieces of `step`.
struct Source {
    chn::Bytes bytes;
    size_t step = SIZE_MAX;

    static chn_status read(void *context, void *buffer, size_t capacity, size_t *count) {
        Source &source = *static_cast<Source *>(context);
        *count = std::min({capacity, source.step, source.bytes.size()});
        chn::copy_bytes(static_cast<uint8_t *>(buffer), source.bytes.data(), *count);
        source.bytes = source.bytes.subspan(*count);
        return *count == 0 ? CHN_DONE : CHN_OK;
    }
};

using OwnedBlock = std::unique_ptr<chn_block, decltype(&chn_block_free)>;

OwnedBlock read_one_block(Source source) {
    chn_options *options = nullptr;
    chn_reader *reader = nullptr;
    chn_block *block = nullptr;
    chn_error *error = nullptr;
    chn_options_new(nullptr, &options, &error);
    chn_options_set(options, "max_type_depth", "1024", CHN_CSTR, &error);
    chn_reader_new(options, Source::read, nullptr, &source, &reader, &error);
    EXPECT_EQ(chn_reader_next(reader, &block, &error), CHN_OK) << chn_error_message(error);
    chn_error_free(error);
    chn_reader_free(reader);
    chn_options_free(options);
    return {block, chn_block_free};
}

void expect_round_trip(const chn::Buffer &bytes) {
    for (const size_t step : {SIZE_MAX, size_t{7}}) {
        const OwnedBlock block = read_one_block({bytes.bytes(), step});
        chn_writer *writer = nullptr;
        chn_writer_new(nullptr, nullptr, nullptr, &writer, nullptr);
        EXPECT_EQ(chn_writer_write(writer, block.get(), nullptr), CHN_OK);
        size_t size = 0;
        const auto *written = static_cast<const char *>(chn_writer_take(writer, &size));
        EXPECT_TRUE(std::string_view(written, size) == chn::as_text(bytes.bytes()));
        chn_writer_free(writer);
    }
}

chn::Buffer one_row_of(const std::string &type) {
    chn::Buffer bytes;
    bytes.push_varuint(1);
    bytes.push_varuint(1);
    push_sized(bytes, "c");
    push_sized(bytes, type);
    return bytes;
}

TEST(WideBlock, HasAHundredThousandColumns) {
    constexpr size_t columns = 100'000;
    chn::Buffer bytes;
    bytes.push_varuint(columns);
    bytes.push_varuint(1);
    for (size_t i = 0; i < columns; i++) {
        push_sized(bytes, std::to_string(i));
        push_sized(bytes, "String");
        push_sized(bytes, "value");
    }
    expect_round_trip(bytes);
}

TEST(WideBlock, HasATupleOfAHundredThousandElements) {
    constexpr size_t elements = 100'000;
    std::string type = "Tuple(Int8";
    for (size_t i = 1; i < elements; i++) type += ", Int8";
    chn::Buffer bytes = one_row_of(type + ")");
    bytes.extend_zeroed(elements);
    expect_round_trip(bytes);
}

TEST(DeepBlock, NestsAsFarAsAnyLimitAllows) {
    constexpr size_t depth = 1023;
    std::string type;
    for (size_t i = 0; i < depth; i++) type += "Array(";
    chn::Buffer bytes = one_row_of(type + "Int8" + std::string(depth, ')'));
    for (size_t i = 0; i < depth; i++) chn::store<uint64_t>(bytes.extend(sizeof(uint64_t)), 1);
    bytes.extend_zeroed(1);
    expect_round_trip(bytes);
}

} // namespace
