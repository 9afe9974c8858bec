#pragma once

#include "batches.hpp"
#include "session.hpp"

namespace adbc {

// The options that its connections start from. It opens none itself.
class Database {
public:
    void set_option(const std::string &key, std::string_view value) {
        set_library_option(texts_, key, value);
    }
    std::string get_option(const std::string &key) const { return get_library_option(texts_, key); }
    const OptionTexts &option_texts() const { return texts_; }

private:
    OptionTexts texts_;
};

class Connection {
public:
    void set_option(const std::string &key, std::string_view value);
    std::string get_option(const std::string &key) const;

    void open(const Database &database);
    const std::shared_ptr<Session> &session() const;
    Operation begin() const { return Operation(session()); }

    // With a null `database`, the table is looked for as it would be in SQL.
    Owned<ArrowSchema> table_schema(const char *database, std::string_view table) const;

private:
    void set_read_only(bool is_read_only);

    OptionTexts texts_; // that were set before it was opened
    bool is_read_only_ = false;
    std::shared_ptr<Session> session_;
};

} // namespace adbc
