#pragma once

#include "cursor.hpp"
#include "ingest.hpp"

namespace adbc {

class Statement {
public:
    explicit Statement(std::shared_ptr<Session> session) : session_(std::move(session)) {}

    void set_option(const std::string &key, std::string_view value);
    std::string get_option(const std::string &key) const;

    void set_sql(std::string_view sql);
    void bind(std::shared_ptr<Bound> bound);
    // The server keeps nothing of a statement between its runs.
    void prepare() const;
    Owned<ArrowSchema> parameter_schema() const;

    // Returns the rows affected, or -1. With no `out`, it runs to the end and drops any rows.
    int64_t execute(ArrowArrayStream *out);
    Owned<ArrowSchema> result_schema();
    void cancel() { cancel_.fire(); }

private:
    void set_ingest_option(const std::string &key, std::string_view value);
    const std::string &sql() const;
    chnative::Options arrow_options() const;
    Operation begin();
    std::optional<chnative::Insert> insert_blocks(const Operation &operation, const chnative::Query &query,
                                                  const std::shared_ptr<Bound> &bound) const;

    const std::shared_ptr<Session> session_;
    std::optional<std::string> sql_;
    IngestTarget target_;
    std::shared_ptr<Bound> bound_;
    bool is_bound_in_use_ = false; // by a schema of the present SQL, so that it is not meant for the next
    OptionTexts query_options_;
    OptionTexts arrow_options_;

    CancelSlot cancel_;
    std::weak_ptr<Cursor> cursor_;
    const std::shared_ptr<Progress> progress_ = std::make_shared<Progress>();
};

// ClickHouse has one catalog, with no name.
void require_own_catalog(std::string_view name);

} // namespace adbc
