#pragma once

// The little that a session must learn from SQL, because the server does not tell it.

#include <string>
#include <string_view>
#include <vector>

namespace chn {

// Whether `word` is `keyword`, which is in capitals, in any case.
bool is_keyword(std::string_view word, std::string_view keyword);

// An INSERT's schema looks just like a SELECT's header, and not every server marks it.
bool is_insert_statement(std::string_view sql);

// Of what follows an INSERT's format. Rows in a text format need not be made of SQL's tokens, so only blanks
// count as nothing, and comments where no row could look like one.
bool holds_no_rows(std::string_view format, std::string_view rest);

// Whether anything follows the VALUES or the FORMAT of an INSERT. A server that asks for rows ignores it.
bool has_inline_rows(std::string_view sql);

// Adds VALUES to an INSERT that only names its table, which the server would take for a syntax error.
void complete_bare_insert(std::string &sql);

struct SqlSetting {
    std::string_view name;
    std::string_view value; // without its quotes; "1" if there is none
    bool is_default = false;
};

struct SqlSettings {
    std::vector<SqlSetting> settings;
    bool lasting = false; // from SET, and not from a SETTINGS clause
};

// The settings that apply to the statement as a whole, in their order.
SqlSettings find_settings(std::string_view sql);

} // namespace chn
