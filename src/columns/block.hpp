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

    void add(std::string name, Column column) {
        rows = column.rows;
        names.push_back(std::move(name));
        columns.push_back(std::move(column));
    }
};

using BlockPtr = std::shared_ptr<const Block>;

} // namespace chn
