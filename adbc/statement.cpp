#include "statement.hpp"

#include <algorithm>

namespace adbc {
namespace {

using chnative::detail::output;

constexpr std::string_view target_table_key = "adbc.ingest.target_table";
constexpr std::string_view target_database_key = "adbc.ingest.target_db_schema";
constexpr std::string_view target_catalog_key = "adbc.ingest.target_catalog";
constexpr std::string_view mode_key = "adbc.ingest.mode";
constexpr std::string_view temporary_key = "adbc.ingest.temporary";
constexpr std::string_view engine_key = "chn.ingest.engine";
constexpr std::string_view incremental_key = "adbc.statement.exec.incremental";
// In the order of IngestTarget::Mode.
constexpr std::string_view mode_names[] = {"adbc.ingest.mode.create", "adbc.ingest.mode.append",
                                           "adbc.ingest.mode.replace", "adbc.ingest.mode.create_append"};

std::optional<std::string> returning_query(const std::string &sql) {
    const chnative::Block clauses(output<chn_block *>(chn_find_clauses, sql.data(), sql.size()));
    for (size_t i = 0; i < clauses.rows(); i++) {
        if (clauses.row(i).get<std::string_view>("name") == "returning")
            return clauses.row(i).get<std::string>("value");
    }
    return std::nullopt;
}

std::string without_semicolons(const std::string &sql) {
    const chnative::Block statements(output<chn_block *>(chn_split_script, sql.data(), sql.size()));
    return statements.rows() == 1 ? statements.row(0).get<std::string>("sql") : sql;
}

// With the type of each that names one, and else Arrow's null type.
chnative::Block parameter_header(const std::vector<Parameter> &parameters) {
    chnative::Builder header;
    for (const auto &[name, type] : parameters)
        header.add_column(name, type.empty() ? "Nullable(Nothing)" : type == "Identifier" ? "String" : type);
    return header.finish();
}

} // namespace

void require_own_catalog(std::string_view name) {
    if (!name.empty()) {
        throw Failure(Status::not_found,
                      "there is no catalog " + quoted_text(name) +
                          ": ClickHouse's databases are ADBC's schemas",
                      "3D000");
    }
}

void Statement::set_option(const std::string &key, std::string_view value) {
    if (key.starts_with("adbc.ingest.") || key == engine_key) return set_ingest_option(key, value);
    if (key == incremental_key) {
        if (parse_switch(key, value)) fail_lacking("partitioned results");
    } else if (is_arrow_option(key)) {
        set_library_option(arrow_options_, key, value);
    } else {
        set_query_option(query_options_, key, value);
    }
}

void Statement::set_ingest_option(const std::string &key, std::string_view value) {
    if (key == target_table_key) {
        target_.table = value;
        sql_.reset();
    } else if (key == target_database_key) {
        target_.database = value;
    } else if (key == target_catalog_key) {
        require_own_catalog(value);
    } else if (key == temporary_key) {
        target_.is_temporary = parse_switch(key, value);
        // A database that is left from an earlier ingest is not meant.
        if (target_.is_temporary) target_.database.clear();
    } else if (key == engine_key) {
        target_.engine = value;
    } else if (key == mode_key) {
        const auto *found = std::ranges::find(mode_names, value);
        if (found == std::end(mode_names)) fail_argument("there is no ingest mode " + quoted_text(value));
        target_.mode = static_cast<IngestTarget::Mode>(found - std::begin(mode_names));
    } else {
        fail_lacking("option " + quoted_text(key));
    }
}

std::string Statement::get_option(const std::string &key) const {
    if (key == "adbc.statement.exec.progress") return std::to_string(progress_->done);
    if (key == "adbc.statement.exec.max_progress") return std::to_string(progress_->total);
    if (key == incremental_key) return switch_text(false);
    if (key == target_table_key) return target_.table;
    if (key == target_database_key) return target_.database;
    if (key == target_catalog_key) return "";
    if (key == temporary_key) return switch_text(target_.is_temporary);
    if (key == engine_key) return target_.engine;
    if (key == mode_key) return std::string(mode_names[static_cast<size_t>(target_.mode)]);
    const OptionTexts &texts = is_arrow_option(key) ? arrow_options_ : query_options_;
    const auto found = texts.find(key);
    if (found == texts.end()) fail_unset_option(key);
    return found->second;
}

void Statement::set_sql(std::string_view sql) {
    if (is_bound_in_use_ && sql_ != sql) bind(nullptr);
    sql_ = sql;
    target_.table.clear();
}

void Statement::bind(std::shared_ptr<Bound> bound) {
    bound_ = std::move(bound);
    is_bound_in_use_ = false;
}

const std::string &Statement::sql() const {
    if (!sql_) fail_state("the statement has no SQL");
    return *sql_;
}

void Statement::prepare() const {
    sql();
}

chnative::Options Statement::arrow_options() const {
    chnative::Options options = library_options(session_->option_texts());
    for (const auto &[key, value] : arrow_options_) options.set(key, value);
    return options;
}

Owned<ArrowSchema> Statement::parameter_schema() const {
    return export_schema(parameter_header(parameters_of(chnative::Query(sql()))), arrow_options());
}

Operation Statement::begin() {
    // Bound data may be this statement's own last result, which must then stay whole.
    if (const std::shared_ptr<Cursor> last = cursor_.lock(); last && !bound_) last->invalidate();
    Operation operation(session_);
    cancel_.set(operation.token());
    progress_->done = progress_->total = 0;
    return operation;
}

// Gives nothing if the statement cannot take the data as blocks.
std::optional<chnative::Insert> Statement::insert_blocks(const Operation &operation,
                                                         const chnative::Query &query,
                                                         const std::shared_ptr<Bound> &bound) const {
    if (!bound || chn_query_number(query.get(), CHN_QUERY_TAKES_BLOCKS) == 0) return std::nullopt;
    const std::vector<Parameter> parameters = parameters_of(query);
    const size_t markers = chn_query_number(query.get(), CHN_QUERY_MARKERS);
    if (parameters.size() != markers) return std::nullopt;
    // With no markers, fields go to the columns of their names.
    const std::vector<size_t> fields = markers == 0 ? std::vector<size_t>() : fields_for(parameters, *bound);
    chnative::Insert insert = operation.start_insert(query);
    if (markers != 0) {
        const chnative::Block header = insert.header();
        if (header.columns() != markers) {
            fail_argument("the row of VALUES has " + std::to_string(markers) +
                          " markers, but the insert takes " + std::to_string(header.columns()) + " columns");
        }
        std::map<std::string_view, std::string_view> column_of;
        for (size_t i = 0; i < markers; i++)
            column_of[chn_query_marker(query.get(), i, nullptr)] = header.name(i);
        std::vector<std::string> names(markers);
        for (size_t i = 0; i < markers; i++) names[fields[i]] = column_of[parameters[i].name];
        bound->rename_fields(std::move(names));
    }
    write_bound(insert, bound);
    return insert;
}

int64_t Statement::execute(ArrowArrayStream *out) {
    if (!target_.table.empty() && !bound_) fail_state("an ingest needs bound data");
    if (target_.table.empty()) prepare();
    Cursor::Context context{begin(), arrow_options(), progress_};
    const Operation operation = context.operation;
    std::shared_ptr<Bound> bound = std::move(bound_);
    if (!target_.table.empty()) {
        const uint64_t rows = ingest(operation, target_, bound, query_options_);
        if (out != nullptr) export_stream(std::make_shared<Cursor>(std::move(context))).move_to(*out);
        return static_cast<int64_t>(rows);
    }

    chnative::Query query = operation.query(sql(), query_options_);
    const bool has_returning = query_options_.contains("returning") || returning_query(sql());
    std::optional<chnative::Insert> insert = insert_blocks(operation, query, bound);
    std::shared_ptr<Cursor> cursor;
    if (!insert) {
        cursor = std::make_shared<Cursor>(std::move(context), std::move(query), std::move(bound));
    } else if (has_returning) {
        cursor = std::make_shared<Cursor>(std::move(context), insert->finish_returning());
    } else {
        insert->finish();
        cursor = std::make_shared<Cursor>(std::move(context));
    }

    if (out == nullptr) {
        cursor->drop_rows();
    } else {
        // An insert must not depend on whether its rows are read.
        has_returning ? cursor->take_whole() : cursor->open();
        cursor_ = cursor;
        export_stream(cursor).move_to(*out);
    }
    return insert ? static_cast<int64_t>(chn_insert_rows(insert->get())) : cursor->rows_affected();
}

Owned<ArrowSchema> Statement::result_schema() {
    const std::string select = returning_query(sql()).value_or(without_semicolons(sql()));
    const Operation operation = begin();
    chnative::Query describe = operation.query("DESCRIBE TABLE (" + select + "\n)", query_options_);
    if (bound_) {
        is_bound_in_use_ = true;
        ParameterRows(describe, bound_).bind_defaults(describe);
    } else {
        const chnative::Block defaults = row_of_defaults(parameter_header(parameters_of(describe)));
        for (size_t i = 0; i < defaults.columns(); i++)
            describe.param(std::string(defaults.name(i)), defaults[i].cell(0));
    }
    return export_schema(operation.described_header(describe), arrow_options());
}

} // namespace adbc
