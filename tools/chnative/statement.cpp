#include "statement.hpp"

#include "library.hpp"

namespace cli {

Statement::Statement(std::string_view text) : sql(text) {
    const auto clauses = make<Block>(chn_find_clauses, text.data(), text.size());
    for (size_t row = 0; row < chn_block_rows(clauses.get()); row++) {
        const std::string_view name = string_at(clauses.get(), 0, row);
        const std::string value(string_at(clauses.get(), 1, row));
        const std::string setting(name.substr(name.find('.') + 1));
        if (name == "format") format = format_named(value);
        if (name == "outfile") outfile = Outfile{value, {}};
        if (name == "outfile_option") outfile.value().options.push_back(value);
        if (name == "without_outfile") sql = value;
        if (name == "insert_head") insert_head = value;
        if (name == "returning") returns_rows = true;
        if (name.starts_with("setting.")) settings[setting] = value;
        if (name.starts_with("set.")) lasting_settings[setting] = value;
        if (name.starts_with("default.")) reset_settings.push_back(setting);
    }
}

} // namespace cli
