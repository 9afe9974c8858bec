#include "bound.hpp"

#include <algorithm>
#include <map>
#include <set>

namespace adbc {
namespace {

using chnative::call;

void release_view(ArrowSchema *view) {
    view->release = nullptr;
}

bool is_position(const Parameter &parameter) {
    return parameter.name.find_first_not_of("0123456789") == std::string::npos;
}

} // namespace

Bound::Bound(ArrowArray &batch, ArrowSchema &schema) : batch_(batch), schema_(schema) {
    if (!batch_ || !schema_) fail_argument("the batch or its schema has been released");
    copy_fields();
}

Bound::Bound(ArrowArrayStream &stream) : stream_(stream) {
    if (!stream_) fail_argument("the stream has been released");
    check(stream_.get_schema(&stream_, &schema_));
    copy_fields();
}

void Bound::copy_fields() {
    if (std::string_view(schema_.format) != "+s")
        fail_argument("bound data must be a struct, with a field for each column");
    for (const ArrowSchema *field : std::span(schema_.children, static_cast<size_t>(schema_.n_children)))
        fields_.push_back(*field);
    for (ArrowSchema &field : fields_) field_pointers_.push_back(&field);
}

void Bound::check(int code) {
    if (code == 0) return;
    const char *message = stream_.get_last_error(&stream_);
    throw Failure(Status::io, "the bound stream failed: " +
                                  (message != nullptr ? message : "error " + std::to_string(code)));
}

std::string_view Bound::field_name(size_t index) const {
    return fields_[index].name != nullptr ? fields_[index].name : "";
}

std::string_view Bound::field_format(std::string_view name) const {
    for (size_t i = 0; i < fields_.size(); i++) {
        if (field_name(i) == name) return fields_[i].format;
    }
    return {};
}

void Bound::rename_fields(std::vector<std::string> names) {
    names_ = std::move(names);
    for (size_t i = 0; i < fields_.size(); i++) fields_[i].name = names_[i].c_str();
}

chnative::Block Bound::header() {
    const Owned<ArrowSchema> view = schema();
    return chnative::Block(chnative::detail::output<chn_block *>(chn_block_import_arrow_schema, &view));
}

Owned<ArrowSchema> Bound::schema() {
    ArrowSchema view = schema_;
    view.children = field_pointers_.data();
    view.release = release_view;
    return Owned(view);
}

Owned<ArrowArray> Bound::next() {
    if (!stream_) return std::move(batch_);
    Owned<ArrowArray> batch;
    check(stream_.get_next(&stream_, &batch));
    return batch;
}

std::vector<Parameter> parameters_of(const chnative::Query &query) {
    std::vector<Parameter> parameters;
    std::set<std::string_view> seen;
    for (size_t i = 0; i < chn_query_number(query.get(), CHN_QUERY_MARKERS); i++) {
        const char *name = chn_query_marker(query.get(), i, nullptr);
        if (seen.insert(name).second)
            parameters.push_back({name, chn_query_marker_type(query.get(), i, nullptr)});
    }
    const auto named = std::ranges::stable_partition(parameters, is_position);
    std::ranges::sort(parameters.begin(), named.begin(), {}, [](const Parameter &parameter) {
        return std::pair<size_t, std::string_view>(parameter.name.size(), parameter.name);
    });
    return parameters;
}

std::vector<size_t> fields_for(const std::vector<Parameter> &parameters, const Bound &bound) {
    if (parameters.size() != bound.field_count()) {
        throw Failure(Status::invalid_argument,
                      "the statement has " + std::to_string(parameters.size()) +
                          " parameters, but the bound data has " + std::to_string(bound.field_count()) +
                          " columns",
                      "07001");
    }
    std::map<std::string_view, size_t> by_name;
    for (size_t i = 0; i < bound.field_count(); i++) by_name[bound.field_name(i)] = i;
    const bool goes_by_name = std::ranges::all_of(parameters, [&](const Parameter &parameter) {
        return !is_position(parameter) && by_name.contains(parameter.name);
    });
    std::vector<size_t> fields(parameters.size());
    for (size_t i = 0; i < fields.size(); i++) fields[i] = goes_by_name ? by_name[parameters[i].name] : i;
    return fields;
}

ParameterRows::ParameterRows(const chnative::Query &query, std::shared_ptr<Bound> bound)
    : parameters_(parameters_of(query)), fields_(fields_for(parameters_, *bound)), bound_(std::move(bound)) {
    // Fields may share a name, and an error should tell the parameter's.
    std::vector<std::string> names(fields_.size());
    for (size_t i = 0; i < fields_.size(); i++) names[fields_[i]] = parameters_[i].name;
    bound_->rename_fields(std::move(names));
}

bool ParameterRows::bind_next(chnative::Query &query) {
    while (!block_ || row_ == block_->rows()) {
        rows_before_ += std::exchange(row_, 0);
        block_.reset();
        Owned<ArrowArray> batch = bound_->next();
        if (!batch) return false;
        const Owned<ArrowSchema> schema = bound_->schema();
        block_.emplace(chnative::detail::output<chn_block *>(chn_block_import_arrow, nullptr, &schema, &batch,
                                                             rows_before_));
    }
    bind_row(query, *block_, row_++);
    return true;
}

void ParameterRows::bind_defaults(chnative::Query &query) {
    bind_row(query, row_of_defaults(bound_->header()), 0);
}

void ParameterRows::bind_row(chnative::Query &query, const chnative::Block &block, size_t row) const {
    for (size_t i = 0; i < parameters_.size(); i++) {
        const chnative::Column column = block[fields_[i]];
        chn_builder *value = chn_query_param(query.get(), parameters_[i].name.c_str());
        // A NULL keeps its type, so that each row's result has the same columns.
        if (column.layout() == CHN_LAYOUT_NULLABLE && column.cell(row).is_null())
            call(chn_builder_choose, value, column.type_name().data(), column.type_name().size());
        call(chn_builder_put_cell, value, column.get(), row);
    }
}

chnative::Block row_of_defaults(const chnative::Block &header) {
    chnative::Builder builder(header);
    for (size_t i = 0; i < header.columns(); i++) call(chn_builder_put_default, builder.get());
    if (header.columns() != 0) call(chn_builder_end_row, builder.get());
    return builder.finish();
}

} // namespace adbc
