#pragma once

#include "base/buffer.hpp"
#include "base/lazy.hpp"
#include "base/scan.hpp"
#include "types/type.hpp"

#include <memory_resource>
#include <optional>
#include <unordered_map>

namespace chn {

inline constexpr uint32_t null_discriminator = CHN_NULL_DISCRIMINATOR;

// What a session's settings mean for the values that pass through it.
struct ValueContext {
    std::string time_zone; // for types that name none
    bool null_as_default =
        false; // the caller has asked for a column's DEFAULT in place of a NULL that it cannot hold
};
using ContextPtr = std::shared_ptr<const ValueContext>;

// The texts of a column's cells that have been lent out, by row.
struct CellTexts {
    std::mutex mutex;
    std::vector<std::string_view> by_row; // each ends before a NUL; null if it has not been asked for
    std::pmr::monotonic_buffer_resource memory;
};

// The values of one column, in one of the layouts of block.h.
//
//   layout      values                  offsets                      children
//   FIXED       rows * width
//   STRING      the bytes               rows + 1 of uint64_t
//   NULLABLE    null map                                             values
//   ARRAY                               rows + 1 of uint64_t         elements
//   TUPLE                                                            elements
//   DICTIONARY  rows * width indexes                                 keys, in any order, repeats allowed
//   VARIANT     uint32_t discriminators uint32_t positions           one a type, each with its rows in order
//   OBJECT                                                           typed paths, dynamic paths, shared paths
struct Column {
    // An empty column of the type's own layout.
    Column(TypePtr column_type, const MemoryPtr &memory);
    Column(Column &&other) noexcept;
    Column &operator=(Column &&other) noexcept;
    ~Column();

    TypePtr type;
    chn_layout layout;
    size_t rows = 0;
    size_t width = 0;
    Buffer values;
    Buffer offsets;
    std::vector<Column> children;

    // A Dynamic's first children that were listed on the wire, and not in the shared variant, if that is
    // known.
    std::optional<size_t> listed_types;

    // On a DateTime or DateTime64 column that has been through a session.
    ContextPtr context;
    // Rows, ascending, that a builder left for the insert to settle. On a whole column: those that take its
    // DEFAULT.
    std::vector<size_t> default_rows;
    // Times that came with no zone to a builder that knew none. They are stored as if they were in UTC.
    std::vector<size_t> wall_clock_rows;
    Lazy<CellTexts> cell_texts;

    // The zone that a DateTime or DateTime64 column is shown in.
    const std::string &time_zone() const;
    void set_context(const ContextPtr &session_context);

    const Type &stored_type() const { return type->stored(); }
    const MemoryPtr &memory() const { return values.memory(); }

    // STRING and ARRAY
    uint64_t start(size_t row) const { return offsets.as<uint64_t>()[row]; }
    uint64_t end(size_t row) const { return offsets.as<uint64_t>()[row + 1]; }
    std::string_view string_at(size_t row) const {
        return as_text({values.data() + start(row), end(row) - start(row)});
    }
    void push_string(std::string_view text) {
        values.append(as_bytes(text));
        offsets.push<uint64_t>(values.size());
        rows++;
    }
    // Ends an ARRAY row at the child's last.
    void push_array() {
        offsets.push<uint64_t>(children[0].rows);
        rows++;
    }

    // FIXED
    Bytes value_at(size_t row) const { return {values.data() + row * width, width}; }

    // NULLABLE
    bool null_at(size_t row) const { return values.data()[row] != 0; }

    // DICTIONARY
    size_t index_at(size_t row) const {
        return with_index_type(values.data(), width,
                               [row](const auto *indexes) -> size_t { return indexes[row]; });
    }
    // Widens the indexes if it must.
    void push_index(size_t index);

    // VARIANT
    uint32_t discriminator_at(size_t row) const { return values.as<uint32_t>()[row]; }
    uint32_t position_at(size_t row) const { return offsets.as<uint32_t>()[row]; }
    // Adds a NULL, or a row whose value is that child's last.
    void push_variant(uint32_t discriminator);
    // Fills in the positions from the discriminators, and returns each child's row count.
    std::vector<size_t> assign_positions();
    // A Dynamic's child of this type, added if it is new.
    uint32_t dynamic_child(const TypePtr &child_type);

    // OBJECT
    size_t typed_path_count() const { return stored_type().children.size(); }
    size_t path_count() const { return children.size() - 1; }
    std::string_view path_name(size_t child) const;
    std::optional<size_t> find_path(std::string_view path) const;
    // Adds an empty Dynamic child before the shared paths and returns its index. The path must be new.
    size_t add_dynamic_path(std::string_view path);
    Column &shared_paths() { return children.back(); }
    const Column &shared_paths() const { return children.back(); }
    // Turns an empty JSON column into one that holds a document a row.
    void hold_json_text();
    bool holds_json_text() const { return layout == CHN_LAYOUT_STRING && type->layout == CHN_LAYOUT_OBJECT; }

    size_t byte_size() const;

private:
    // The names of a Dynamic's types or of a JSON's dynamic paths.
    struct Names;
    Names &names();
    std::unique_ptr<Names> names_;
};

// A cell that holds a value; a null `column` stands for NULL.
struct Cell {
    const Column *column = nullptr;
    size_t row = 0;
};

// Follows NULLABLE, DICTIONARY and VARIANT down to the value.
Cell resolve(const Column &column, size_t row);

// The value at a path of an OBJECT column's row, resolved.
Cell resolve_path(const Column &object, size_t row, std::string_view path);

} // namespace chn
