#pragma once

#include <string_view>

namespace chn {

// Fails with CHN_ERR_VALUE unless `text` is one JSON object. The server would refuse the whole insert for it.
void check_json_object(std::string_view text);

// Editors put one at the start of a file.
inline std::string_view skip_byte_order_mark(std::string_view text) {
    return text.starts_with("\xEF\xBB\xBF") ? text.substr(3) : text;
}

} // namespace chn
