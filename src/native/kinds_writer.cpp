// Makes columns sparse, replicated or detached, where the options ask for it.

#include "compress/frame_writer.hpp"
#include "native/block_skipper.hpp"
#include "native/kind_stack.hpp"
#include "native/value_writer.hpp"

#include <algorithm>

namespace chn {
namespace {

// A column as the layers that it is sent in.
struct Layers {
    Kinds kinds;
    const Column *values = nullptr;
    Buffer indexes; // replicated
    size_t index_width = 0;
    size_t elements = 0;             // the rows below the replicated layer
    std::vector<uint64_t> places;    // sparse
    std::vector<Layers> of_elements; // of a Tuple
};

// Servers send any type replicated, but fail on some containers that they are sent that way.
bool has_plain_values(const Column &column) {
    if (column.layout == CHN_LAYOUT_NULLABLE) return has_plain_values(column.children[0]);
    const Type &type = column.stored_type();
    return type.kind == CHN_KIND_STRING || is_plain_fixed(type);
}

// Sends each run of equal rows once, if that halves their number.
void try_replicated(Writing &writing, Layers &layers) {
    const Column &column = *layers.values;
    std::vector<uint64_t> run_starts;
    Buffer previous;
    Buffer current;
    layers.index_width = index_width_for(column.rows / 2);
    for (size_t row = 0; row < column.rows; row++) {
        current.clear();
        append_value(current, column, row);
        if (row == 0 || as_text(current.bytes()) != as_text(previous.bytes())) run_starts.push_back(row);
        if (run_starts.size() > column.rows / 2) return;
        store<uint64_t>(layers.indexes.extend(layers.index_width), run_starts.size() - 1);
        previous.swap(current);
    }
    layers.kinds.replicated = true;
    layers.elements = run_starts.size();
    layers.values = &writing.keep(take_rows(column, run_starts, writing.unlimited));
}

bool is_gap(const Column &column, size_t row) {
    if (column.layout == CHN_LAYOUT_NULLABLE) return column.null_at(row);
    if (column.layout == CHN_LAYOUT_STRING) return column.string_at(row).empty();
    return largest_index(column.value_at(row).data(), 1, column.width) == 0;
}

// Leaves out zeros, empty strings and NULLs, if they are half of the rows or more.
void try_sparse(Writing &writing, Layers &layers) {
    const Column &column = *layers.values;
    if (column.layout == CHN_LAYOUT_NULLABLE && !writing.format.revision.has(Gate::sparse_nullable)) return;
    for (size_t row = 0; row < column.rows; row++) {
        if (!is_gap(column, row)) layers.places.push_back(row);
        if (layers.places.size() > column.rows / 2) return;
    }
    layers.kinds.sparse = true;
    const Column &stored = column.layout == CHN_LAYOUT_NULLABLE ? column.children[0] : column;
    layers.values = &writing.keep(take_rows(stored, layers.places, writing.unlimited));
}

Layers choose_layers(Writing &writing, const Column &column, bool is_top_level) {
    const Revision revision = writing.format.revision;
    Layers layers;
    layers.values = &column;
    layers.elements = column.rows;
    if (column.layout == CHN_LAYOUT_TUPLE) {
        for (const Column &element : column.children)
            layers.of_elements.push_back(choose_layers(writing, element, false));
        return layers;
    }
    if (column.rows == 0) return layers;
    if (has_plain_values(column)) {
        const bool may_replicate = is_top_level || writing.encodings.is_for_file;
        if (writing.encodings.replicated && may_replicate && revision.has(Gate::replicated))
            try_replicated(writing, layers);
        if (writing.encodings.sparse && revision.has(Gate::sparse)) try_sparse(writing, layers);
    }
    layers.kinds.detached = is_top_level && writing.encodings.detached && writing.encodings.is_for_file &&
                            revision.has(Gate::detached);
    return layers;
}

bool has_kinds(const Layers &layers) {
    return layers.kinds != Kinds{} || std::ranges::any_of(layers.of_elements, has_kinds);
}

void write_stacks(Output &out, const Layers &layers) {
    write_kind_stack(out, layers.kinds);
    for (const Layers &element : layers.of_elements) write_stacks(out, element);
}

// Only plain values are sparse or replicated, and they have nothing in the prefix.
Task<> write_body(Writing &writing, const Layers &layers, WritePlan &plan) {
    Output &out = writing.out;
    if (!layers.of_elements.empty()) {
        for (size_t i = 0; i < layers.of_elements.size(); i++)
            co_await write_body(writing, layers.of_elements[i], plan.children[i]);
        co_return;
    }
    if (layers.kinds.replicated || layers.kinds.sparse) plan = write_prefix(writing, *layers.values);
    if (layers.kinds.replicated) {
        out.varuint(layers.indexes.size() / layers.index_width);
        out.fixed(static_cast<uint8_t>(layers.index_width));
        out.write(layers.indexes.bytes());
        out.varuint(layers.elements);
    }
    if (layers.kinds.sparse) {
        uint64_t next_row = 0;
        for (const uint64_t place : layers.places) out.varuint(place - std::exchange(next_row, place + 1));
        out.varuint((layers.elements - next_row) | last_gap_flag);
    }
    co_await write_dense(writing, plan);
}

Task<> write_layers(Writing &writing, const Layers &layers, const Type &sent_as) {
    const bool is_derived = layers.kinds.replicated || layers.kinds.sparse;
    WritePlan plan = is_derived ? WritePlan() : write_prefix(writing, *layers.values, sent_as);
    co_await write_body(writing, layers, plan);
}

void write_blob(Writing &outer, const Layers &layers, const Type &sent_as) {
    const MemoryPtr &memory = layers.values->memory();
    FrameWriter frames(Compression{}, memory);
    Output framed(memory);
    Writing inner{frames.plain(), outer.format, outer.encodings, outer.owner};
    Task<> body = write_layers(inner, layers, sent_as);
    Task<> driver = frames.drive(framed, body);
    const auto blob = std::make_shared<Buffer>(memory);
    do {
        framed.move_to(*blob);
    } while (framed.resume());
    driver.take();
    body.take();
    outer.out.varuint(blob->size());
    outer.out.borrow(blob->bytes(), blob);
}

} // namespace

Task<> write_column(Writing &writing, const Column &column, const Type &sent_as) {
    const Layers layers = choose_layers(writing, column, true);
    if (writing.format.revision.has(Gate::serialization_kinds)) {
        const bool is_custom = has_kinds(layers);
        writing.out.fixed<uint8_t>(is_custom);
        if (is_custom) write_stacks(writing.out, layers);
    }
    if (layers.kinds.detached) {
        write_blob(writing, layers, sent_as);
    } else if (column.rows != 0) {
        co_await write_layers(writing, layers, sent_as);
    }
    co_await writing.out.room();
}

} // namespace chn
