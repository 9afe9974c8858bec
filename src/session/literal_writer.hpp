#pragma once

// Writes a value for a marker that names no type, as a person would have written it in that place.

#include "builder/rules.hpp"
#include "session/request.hpp"

namespace chn {

struct SqlDialect {
    bool is_old = false;         // the server has no Bool, DateTime64, parameters or session zone
    bool inlines_values = false; // no value goes as a parameter that can go in the SQL
};

class LiteralWriter {
public:
    // A value that would make the SQL too long for the server goes into `parameters`.
    LiteralWriter(BuildRules rules, SqlDialect dialect, std::vector<Parameter> &parameters)
        : rules_(std::move(rules)), dialect_(dialect), parameters_(parameters) {}

    std::string sql(const Value &value, MarkerUse use, std::string_view operand);

    // The same where SQL may be of any length.
    std::string inline_sql(const Value &value, MarkerUse use, std::string_view operand = {});

private:
    std::string typed_sql(const TypePtr &type, const Value &value) const;
    std::string moment_sql(const Moment &moment, MarkerUse use, std::string_view operand) const;
    std::string duration_sql(const Value &value, MarkerUse use) const;
    std::string items_sql(const Value &value, MarkerUse use, std::string_view operand);

    BuildRules rules_;
    SqlDialect dialect_;
    std::vector<Parameter> &parameters_;
    size_t written_ = 0;
};

} // namespace chn
