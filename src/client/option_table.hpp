#pragma once

#include "client/options.hpp"

namespace chn {

struct OptionField {
    void (*set)(Options &options, std::string_view text);
    std::string (*get)(const Options &options);
};

struct OptionRow {
    const char *name;
    OptionField field;
    const char *help;
    std::string_view aliases = {}; // separated by spaces
    bool secret = false;
};

// Another client's option, which needs more than a change of name.
struct ForeignOption {
    std::string_view name;
    void (*set)(Options &options, std::string_view text);
};

std::span<const OptionRow> option_table();
std::span<const ForeignOption> foreign_options();

struct OptionDescription {
    const char *name;
    std::string default_value;
    std::string help; // with the aliases
};

// One for each row, kept until the process ends.
const std::vector<OptionDescription> &describe_options();

} // namespace chn
