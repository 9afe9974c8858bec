#pragma once

// Bulk ingest: bound data into a table, which may have to be made for it.

#include "bound.hpp"
#include "session.hpp"

namespace adbc {

struct IngestTarget {
    enum class Mode : uint8_t { create, append, replace, create_append };

    std::string table; // empty if the statement is SQL
    std::string database;
    Mode mode = Mode::create;
    bool is_temporary = false;
    std::string engine; // SQL; empty for the default
};

// Returns the number of rows. `options` are those of its INSERT.
uint64_t ingest(const Operation &operation, const IngestTarget &target, const std::shared_ptr<Bound> &bound,
                const OptionTexts &options);

// Sends all of the data, whose fields have the names of the insert's columns.
void write_bound(chnative::Insert &insert, const std::shared_ptr<Bound> &bound);

} // namespace adbc
