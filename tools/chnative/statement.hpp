#pragma once

// SQL, with what the library has found in it.

#include "formats.hpp"

#include <map>
#include <vector>

namespace cli {

using Settings = std::map<std::string, std::string, std::less<>>;

struct Outfile {
    std::string path;
    std::vector<std::string> options;
};

struct Statement {
    explicit Statement(std::string_view text);

    std::string sql; // without INTO OUTFILE
    std::optional<Format> format;
    std::optional<Outfile> outfile;
    std::optional<std::string> insert_head; // if it waits for rows
    bool returns_rows = false;              // by a RETURNING clause
    Settings settings;                      // of its SETTINGS clause
    Settings lasting_settings;              // if it is a SET
    std::vector<std::string> reset_settings;
};

} // namespace cli
