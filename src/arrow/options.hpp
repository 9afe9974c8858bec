#pragma once

#include <cstdint>

namespace chn::arrow {

enum class StringForm : uint8_t { utf8, binary };
enum class DynamicForm : uint8_t { text, binary };
enum class VariantForm : uint8_t { sparse_union, dense_union, structure, text };
enum class NumberForm : uint8_t { typed, raw };
enum class OffsetForm : uint8_t { large, small };

// How columns are exported. Each member is the option of the same name after `arrow_`.
struct ExportOptions {
    StringForm strings = StringForm::utf8;
    DynamicForm dynamic = DynamicForm::text;
    VariantForm variant = VariantForm::sparse_union;
    NumberForm numbers = NumberForm::typed;
    OffsetForm offsets = OffsetForm::large;
    bool lossless = false;
};

} // namespace chn::arrow
