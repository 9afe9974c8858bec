#pragma once

#include "columns/column.hpp"

namespace chn {

struct BlockInfo {
    bool is_overflows = false;
    int32_t bucket = -1;
    std::vector<int32_t> out_of_order_buckets;
};

struct Block {
    BlockInfo info;
    size_t rows = 0;
    std::vector<std::string> names;
    std::vector<Column> columns;

    ContextPtr context; // null unless the block has been through a session

    void add(std::string name, Column column) {
        rows = column.rows;
        names.push_back(std::move(name));
        columns.push_back(std::move(column));
    }

    void set_context(const ContextPtr &session_context);
    size_t byte_size() const;

    // The first column of this name. The block must be complete.
    std::optional<size_t> find(std::string_view name) const;

private:
    struct Positions {
        explicit Positions(const std::vector<std::string> &names);
        std::unordered_map<std::string_view, size_t> by_name;
    };
    Lazy<Positions> positions_;
};

using BlockPtr = std::shared_ptr<const Block>;

} // namespace chn
