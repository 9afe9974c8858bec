#pragma once

// What the codecs of the layouts share. A column is a prefix, with the state of every nested type, and then a
// body. Each layout's file has its reader beside its writer.

#include "base/error.hpp"
#include "base/input.hpp"
#include "base/output.hpp"
#include "columns/copy.hpp"
#include "native/format.hpp"
#include "native/type_cache.hpp"

#include <list>

namespace chn {

struct Reading {
    Input &in;
    Format format;
    const Limits &limits;
    Budget &budget;
    TypeCache &types;
};

// Ends the gaps of a sparse column.
inline constexpr uint64_t last_gap_flag = uint64_t{1} << 62;

// The serialization kinds of one column, outermost first.
struct Kinds {
    bool detached = false;
    bool replicated = false;
    bool sparse = false;

    bool operator==(const Kinds &) const = default;
};

// What the kinds and the prefix say of a body; one node for each of the column's.
struct ReadPlan {
    Kinds kinds;
    bool flattened = false;
    bool compact = false;
    size_t depth = 0;
    std::unique_ptr<Column> tuple; // that an old Object is sent as; the one child is its plan
    std::vector<ReadPlan> children;
};

struct Writing {
    // Keeps alive all that the output may borrow.
    struct Owner {
        std::shared_ptr<const void> block;
        std::list<Column> derived;
    };

    Output &out;
    Format format;
    Encodings encodings;
    std::shared_ptr<Owner> owner;
    Budget unlimited{};

    void borrow(Bytes bytes) { out.borrow(bytes, owner); }
    const Column &keep(Column column) { return owner->derived.emplace_back(std::move(column)); }
};

// What a prefix has promised of a body; one node for each of the column's.
struct WritePlan {
    const Column *column = nullptr; // the one to write, which may be derived from the caller's
    bool flattened = false;
    std::vector<uint32_t> listed; // a Dynamic's children, in the order of the wire
    std::vector<uint64_t> rows;   // of a JSON's shared path that is written flattened: those that have it
    std::vector<WritePlan> children;
};

// column_codec.cpp. A body is read into an empty column, after its prefix.
void check_depth(size_t depth, const Limits &limits);
Task<TypePtr> read_type(Reading &reading);
Task<> read_prefix(Reading &reading, Column &column, ReadPlan &plan);
Task<> read_child_prefixes(Reading &reading, Column &column, ReadPlan &plan, size_t count);
Task<> read_offsets(Reading &reading, Column &column, uint64_t rows);
Task<> read_dense(Reading &reading, Column &column, ReadPlan &plan, uint64_t rows);
void write_type(Writing &writing, const Type &type, std::string_view text);
WritePlan write_prefix(Writing &writing, const Column &column, const Type &sent_as);
WritePlan write_prefix(Writing &writing, const Column &column);
void write_offsets(Writing &writing, const Column &column);
Task<> write_dense(Writing &writing, const WritePlan &plan);

// kinds_reader.cpp and kinds_writer.cpp: a column from its kinds on
Task<> read_column(Reading &reading, Column &column, uint64_t rows);
Task<> read_body(Reading &reading, Column &column, ReadPlan &plan, uint64_t rows);
Task<> write_column(Writing &writing, const Column &column, const Type &sent_as);

// strings.cpp. A few places keep a length before each string at every revision.
Task<> read_strings(Reading &reading, Column &column, uint64_t rows);
Task<> read_length_prefixed(Reading &reading, Column &column, uint64_t rows);
Task<> write_strings(Writing &writing, const Column &column);
Task<> write_length_prefixed(Writing &writing, const Column &column);

// qbit.cpp
Task<> read_qbit(Reading &reading, Column &column, uint64_t rows);
Task<> write_qbit(Writing &writing, const Column &column);

// dictionary.cpp
Task<> read_dictionary_prefix(Reading &reading);
Task<> read_dictionary(Reading &reading, Column &column, uint64_t rows);
WritePlan write_dictionary_prefix(Writing &writing, const Column &column, const Type &sent_as);
Task<> write_dictionary(Writing &writing, const Column &column);

// variant.cpp. `wire_order` has the child for each discriminator on the wire, and `wire_codes` the reverse.
Task<> read_variant_mode(Reading &reading, ReadPlan &plan);
Task<> read_variants(Reading &reading, Column &column, ReadPlan &plan, uint64_t rows,
                     const std::vector<uint32_t> &wire_order);
Task<> read_variant(Reading &reading, Column &column, ReadPlan &plan, uint64_t rows);
void write_variant_mode(Writing &writing);
Task<> write_discriminators(Writing &writing, const Column &column, const std::vector<uint32_t> &wire_codes,
                            bool flattened);
Task<> write_variant(Writing &writing, const WritePlan &plan);

// dynamic.cpp
void check_dynamic_member(const Type &type);
Task<> read_dynamic_prefix(Reading &reading, Column &column, ReadPlan &plan);
Task<> read_dynamic(Reading &reading, Column &column, ReadPlan &plan, uint64_t rows);
WritePlan write_dynamic_prefix(Writing &writing, const Column &column);
Task<> write_dynamic(Writing &writing, const WritePlan &plan);

// object.cpp
void sort_shared_paths(Column &object, Budget &budget);
Task<> read_object_prefix(Reading &reading, Column &column, ReadPlan &plan);
Task<> read_object(Reading &reading, Column &column, ReadPlan &plan, uint64_t rows);
WritePlan write_object_prefix(Writing &writing, const Column &column, const Type &sent_as);
Task<> write_object(Writing &writing, const WritePlan &plan);
// The column with a document a row.
const Column &as_json_text(Writing &writing, const Column &column);

// old_object.cpp
Task<> read_old_object_prefix(Reading &reading, Column &column, ReadPlan &plan);
Task<> read_old_object_tuple(Reading &reading, Column &column, ReadPlan &plan, uint64_t rows);
WritePlan write_old_object_prefix(Writing &writing, const Column &column);

} // namespace chn
