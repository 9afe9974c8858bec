// Any text through all that reads SQL.

#include "sql/clauses.hpp"
#include "sql/markers.hpp"
#include "sql/names.hpp"
#include "sql/script.hpp"
#include "sql/settings.hpp"
#include "sql/statement.hpp"

#include "base/bytes.hpp"
#include "base/error.hpp"

#include <cstdlib>

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) try {
    using namespace chn;
    const std::string_view sql = as_text({data, size});
    if (const std::optional<InsertClauses> insert = find_open_insert(sql)) plain_names(insert->columns);
    kind_of_statement(before_semicolon(without_clause(sql, find_format_clause(sql).text)));
    may_change_session(sql);
    count_sql_rows(sql);
    find_settings(sql);
    split_table_name(sql);
    split_script(sql);
    for (const MarkerStyle style : {MarkerStyle::plain, MarkerStyle::pyformat}) {
        // Binding cuts the SQL at its markers, so they must lie in it, in order.
        const char *last_end = sql.data();
        for (const Marker &marker : find_markers(sql, style).markers) {
            if (marker.text.data() < last_end || end_of(marker.text) > end_of(sql) || marker.name.empty())
                std::abort();
            last_end = end_of(marker.text);
        }
    }
    find_clauses(sql);
    return 0;
} catch (const chn::Error &) {
    return 0;
}
