#pragma once

// The Arrow data that is bound to a statement, and the parameters that it gives values to.

#include "batches.hpp"

#include <chnative/chnative.hpp>

namespace adbc {

// One batch or a stream, to be read once.
class Bound final : public Batches {
public:
    Bound(ArrowArray &batch, ArrowSchema &schema);
    explicit Bound(ArrowArrayStream &stream);

    size_t field_count() const { return fields_.size(); }
    std::string_view field_name(size_t index) const;
    std::string_view field_format(std::string_view name) const;
    void rename_fields(std::vector<std::string> names);
    // The columns that the fields suggest.
    chnative::Block header();

    // A view, which lasts as long as this does.
    Owned<ArrowSchema> schema() override;
    Owned<ArrowArray> next() override;

private:
    void copy_fields();
    void check(int code);

    Owned<ArrowArray> batch_;
    Owned<ArrowArrayStream> stream_;
    Owned<ArrowSchema> schema_;
    std::vector<ArrowSchema> fields_; // they share all but their names with the schema's
    std::vector<ArrowSchema *> field_pointers_;
    std::vector<std::string> names_;
};

struct Parameter {
    std::string name; // or its position, from 1
    std::string type; // empty unless a placeholder names it
};

// Each once: those that have a position by that, and then the others as they first appear.
std::vector<Parameter> parameters_of(const chnative::Query &query);

// For each parameter, the field of its name if all have one, and else that of its position.
std::vector<size_t> fields_for(const std::vector<Parameter> &parameters, const Bound &bound);

// Gives a query the values of one row after another.
class ParameterRows {
public:
    ParameterRows(const chnative::Query &query, std::shared_ptr<Bound> bound);

    // Returns false at the end.
    bool bind_next(chnative::Query &query);
    // Values of the same types, which take no row.
    void bind_defaults(chnative::Query &query);

private:
    void bind_row(chnative::Query &query, const chnative::Block &block, size_t row) const;

    std::vector<Parameter> parameters_;
    std::vector<size_t> fields_;
    std::shared_ptr<Bound> bound_;
    std::optional<chnative::Block> block_;
    size_t row_ = 0;
    uint64_t rows_before_ = 0;
};

// One row of each column's default.
chnative::Block row_of_defaults(const chnative::Block &header);

} // namespace adbc
