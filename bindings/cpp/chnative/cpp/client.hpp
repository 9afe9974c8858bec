// Connections, queries, inserts and pools.
#ifndef CHNATIVE_CPP_CLIENT_HPP
#define CHNATIVE_CPP_CLIENT_HPP

#include <chnative/cpp/builder.hpp>
#include <chnative/cpp/result.hpp>

#include <optional>
#include <vector>

namespace chnative {

class Options : public detail::Owner<chn_options, chn_options_free> {
public:
    Options() : Owner(detail::output<chn_options *>(chn_options_new, nullptr)) {}
    explicit Options(const std::string &url)
        : Owner(detail::output<chn_options *>(chn_options_new, detail::terminated(url))) {}

    Options &set(const std::string &name, std::string_view value) {
        call(chn_options_set, get(), detail::terminated(name), value.data(), value.size());
        return *this;
    }
};

class Query : public detail::Owner<chn_query, chn_query_free> {
public:
    using Owner::Owner;
    explicit Query(std::string_view sql)
        : Owner(detail::output<chn_query *>(chn_query_new, sql.data(), sql.size())) {}

    // Into `table` or `database.table`. With no columns, it takes all of the table's.
    static Query insert(const std::string &table, const std::vector<std::string_view> &columns = {}) {
        std::vector<const char *> names;
        std::vector<size_t> sizes;
        for (const std::string_view column : columns) {
            names.push_back(column.data());
            sizes.push_back(column.size());
        }
        return Query(detail::output<chn_query *>(chn_query_new_insert, nullptr, detail::terminated(table),
                                                 names.data(), sizes.data(), names.size()));
    }

    Query &set(const std::string &name, std::string_view value) {
        call(chn_query_set, get(), detail::terminated(name), value.data(), value.size());
        return *this;
    }
    Query &param(const std::string &name, std::string_view value, chn_param_kind kind = CHN_PARAM_STRING) {
        call(chn_query_set_param, get(), detail::terminated(name), kind, value.data(), value.size());
        return *this;
    }

    // The value of a placeholder {name:Type} or a marker @name. It is checked when the query starts.
    template <class T>
        requires(!std::convertible_to<const T &, std::string_view> || std::is_null_pointer_v<T>)
    Query &param(const std::string &name, const T &value) {
        detail::put(chn_query_param(get(), detail::terminated(name)), value);
        return *this;
    }

    // The values of the next positions, for the markers ? and $1.
    template <class... Values>
    Query &bind(const Values &...values) {
        (detail::put(chn_query_param(get(), nullptr), values), ...);
        return *this;
    }
};

class Cancel : public detail::Sharer<chn_cancel, chn_cancel_free, chn_cancel_retain> {
public:
    Cancel() : Sharer(detail::output<chn_cancel *>(chn_cancel_new)) {}
    void fire() const { chn_cancel_fire(get()); }
};

// Only finish() completes it. Destroying it before that aborts it.
class Insert : public detail::Owner<chn_insert, chn_insert_free> {
public:
    using Owner::Owner;

    Block header() { return Block(detail::output<chn_block *>(chn_result_header, chn_insert_result(get()))); }
    // The block must have the names of the header, in any order. Columns of other types are converted.
    void write(const Block &block) { detail::finish(chn_insert_write, get(), block.get()); }
    void finish() { detail::finish(chn_insert_finish, get()); }
    // The same for an INSERT ... RETURNING, whose rows it gives.
    Result finish_returning() { return Result(detail::output<chn_result *>(chn_insert_returned, get())); }

    // Sends a range of structs, tuples or single values. Columns that a struct has no field for get their
    // defaults. Rows that lie in memory are all checked before any is sent; those that the range computes are
    // sent as they come.
    template <std::ranges::input_range Range>
    void write_rows(Range &&rows) {
        constexpr bool is_in_memory = std::ranges::forward_range<Range> &&
                                      std::is_lvalue_reference_v<std::ranges::range_reference_t<Range>>;
        using Item = std::ranges::range_value_t<Range>;
        const Block columns = header();
        const detail::RowWriter<Item> writer(columns);
        Builder builder(columns);
        std::vector<Block> blocks;
        uint64_t count = chn_insert_rows(get());
        chn_builder_set_first_row(builder.get(), count);
        for (const Item &row : rows) {
            builder.add_row_with([&] { writer.put(builder.get(), row); });
            count++;
            if (!builder.is_due()) continue;
            is_in_memory ? blocks.push_back(builder.finish()) : write(builder.finish());
            chn_builder_set_first_row(builder.get(), count);
        }
        if (builder.rows() != 0) blocks.push_back(builder.finish());
        for (const Block &block : blocks) write(block);
    }
};

class Connection : public detail::Owner<chn_conn, chn_conn_free> {
public:
    using Owner::Owner;
    explicit Connection(const std::string &url) : Connection(Options(url)) {}
    explicit Connection(const Options &options)
        : Owner(detail::output<chn_conn *>(chn_conn_new, options.get())) {
        detail::finish(chn_conn_connect, get(), nullptr);
    }

    void ping() { detail::finish(chn_conn_ping, get(), nullptr); }

    // The values are for the markers ? and $1, here and below.
    template <class... Values>
    void execute(std::string_view sql, const Values &...values) {
        execute(Query(sql).bind(values...));
    }
    void execute(const Query &query) {
        Result result = this->query(query);
        while (result.next()) {
        }
    }

    // All the rows of a query, with types as for Result::rows.
    template <class... Types, class Sql, class... Values>
    auto fetch_all(const Sql &sql, const Values &...values) {
        return query(sql, values...).template rows<Types...>().first(SIZE_MAX);
    }

    // The row of a query that must have exactly one.
    template <class... Types, class Sql, class... Values>
    auto fetch_one(const Sql &sql, const Values &...values) {
        auto rows = query(sql, values...).template rows<Types...>().first(2);
        if (rows.size() != 1)
            throw Error(CHN_ERR_VALUE,
                        rows.empty() ? "the query gave no row" : "the query gave more than one row");
        return typename decltype(rows)::value_type(std::move(rows[0]));
    }

    template <class... Values>
    Result query(std::string_view sql, const Values &...values) {
        return query(Query(sql).bind(values...));
    }
    Result query(const Query &query, const std::optional<Cancel> &cancel = {}) {
        return Result(detail::output<chn_result *>(chn_conn_start_query, get(), query.get(), token(cancel)));
    }

    // A whole insert of a range, as for Insert::write_rows.
    template <std::ranges::input_range Range>
    void insert_rows(const std::string &table, Range &&rows) {
        Insert running = insert(table, detail::field_names<std::ranges::range_value_t<Range>>());
        running.write_rows(rows);
        running.finish();
    }

    Insert insert(const std::string &table, const std::vector<std::string_view> &columns = {}) {
        return insert(Query::insert(table, columns));
    }
    Insert insert(const Query &query, const std::optional<Cancel> &cancel = {}) {
        return Insert(detail::output<chn_insert *>(chn_conn_start_insert, get(), query.get(), token(cancel)));
    }

private:
    static chn_cancel *token(const std::optional<Cancel> &cancel) { return cancel ? cancel->get() : nullptr; }
};

class Pool : public detail::Owner<chn_pool, chn_pool_free> {
public:
    explicit Pool(const Options &options) : Owner(detail::output<chn_pool *>(chn_pool_new, options.get())) {}

    // Waits for a place. Destroying the connection gives it back.
    Connection acquire() const {
        Connection connection(detail::output<chn_conn *>(chn_pool_acquire, get()));
        detail::finish(chn_conn_connect, connection.get(), nullptr);
        return connection;
    }
};

} // namespace chnative

#endif
