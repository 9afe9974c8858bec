#pragma once

// What logins and TLS take from the operating system: files, the environment and random bytes.
// All of it is thread-safe, and keeps no state that a fork could duplicate.

#include "base/bytes.hpp"

#include <cstdio>
#include <optional>
#include <string>
#include <system_error>

namespace chn {

// The path is in UTF-8. Null after a failure, which errno tells.
FILE *open_for_reading(const std::string &path);

// A whole file. Sets `failure` if it cannot be read, or to errc::file_too_large past `most_bytes`.
std::string read_whole_file(const std::string &path, size_t most_bytes, std::error_code &failure);

// Empty if it is not set, or if the program runs with raised privileges.
std::string environment_variable(const char *name);

// The certificate authorities that this system trusts: a file, or where it keeps them otherwise, their text.
std::optional<std::string> system_roots_file();
std::string system_roots_pem();

// The kernel's random bytes. Returns whether it gave them.
bool fill_with_random(MutableBytes bytes) noexcept;

} // namespace chn
