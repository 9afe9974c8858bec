#pragma once

#include <string>
#include <string_view>

namespace chn {

// The statement for a log. From the first word that may bring a secret on, such as IDENTIFIED or a call of
// s3(), each string and quoted name is '[HIDDEN]'.
std::string mask_secrets(std::string_view sql);

} // namespace chn
