#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

namespace cli {

enum class Command { help, version, query, insert, cat };
enum class Format { pretty, tsv, native, raw };

struct NamedValue {
    std::string name;
    std::string value;
};

struct Arguments {
    Command command = Command::help;
    std::string url;
    std::string sql;
    std::string file = "-";

    std::optional<Format> format;
    std::string raw_format;
    std::string time_zone;
    std::vector<NamedValue> options; // the library's, server settings among them
    std::vector<NamedValue> string_parameters;
    std::vector<NamedValue> literal_parameters;

    // Of the Native file that is read, or that a query writes.
    std::string revision = "0";
    bool compressed = false;
};

extern const char *const usage;

// `words` leaves out the program's name. No message repeats a value, which could hold a password.
Arguments parse_arguments(std::span<char *> words);

} // namespace cli
