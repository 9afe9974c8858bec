#pragma once

#include "formats.hpp"

#include <span>
#include <vector>

namespace cli {

enum class Command { help, version, query, insert, cat };

struct NamedValue {
    std::string name;
    std::string value;
};

struct Arguments {
    Command command = Command::help;
    std::optional<std::string> url;
    std::optional<std::string> sql; // if there is none, the script is in `queries_file`
    std::string queries_file = "-";
    std::vector<std::string> files{"-"};

    std::optional<Format> format;
    std::optional<Format> raw_format;
    std::vector<NamedValue> options; // the library's, server settings among them
    std::vector<NamedValue> string_parameters;
    std::vector<NamedValue> literal_parameters;
    std::string query_id;
    std::optional<std::string> password_file;
    bool ask_password = false;

    // Of the Native file that is read, or that a query writes.
    std::string revision = "0";
    bool compressed = false;

    // Fails if the two above were given for a file that is not Native.
    void check_file_format(const Format &file_format) const;
};

extern const char *const usage;

// `words` leaves out the program's name. No message repeats a value, which could hold a password.
Arguments parse_arguments(std::span<const std::string> words);

} // namespace cli
