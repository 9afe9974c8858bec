// QBit travels as bit planes, and is kept as plain vectors.

#include "native/codec.hpp"

#include <algorithm>

namespace chn {
namespace {

// Exchanges bit j of byte i with bit i of byte j.
uint64_t transpose_bits(uint64_t bits) {
    const auto swap_blocks = [&bits](int distance, uint64_t mask) {
        const uint64_t difference = (bits ^ (bits >> distance)) & mask;
        bits ^= difference ^ (difference << distance);
    };
    swap_blocks(7, 0x00AA00AA00AA00AA);
    swap_blocks(14, 0x0000CCCC0000CCCC);
    swap_blocks(28, 0x00000000F0F0F0F0);
    return bits;
}

// One byte of up to eight neighbouring elements, and the eight planes that hold its bits.
struct Tile {
    size_t value_byte; // in the first element
    size_t elements;
    size_t plane_byte; // in the plane of the byte's highest bit
};

struct QbitShape {
    QbitShape(const Type &type, size_t row_count)
        : rows(row_count), element_size(type.children[0]->width), stride(type.stride),
          groups(type.dimension / stride), octets((stride + 7) / 8), plane_size(rows * octets) {}

    size_t wire_bytes_per_row() const { return groups * element_size * 8 * octets; }

    template <class Visit>
    void for_each_tile(Visit &&visit) const {
        for (size_t group = 0; group < groups; group++) {
            for (size_t byte = 0; byte < element_size; byte++) {
                const size_t first_plane = (group * element_size + element_size - 1 - byte) * 8;
                for (size_t cell = 0; cell < plane_size; cell++) {
                    const size_t row = cell / octets;
                    // A row of a plane is big-endian, so the first elements are in its last byte.
                    const size_t element = (octets - 1 - cell % octets) * 8;
                    visit(Tile{((row * groups + group) * stride + element) * element_size + byte,
                               std::min<size_t>(8, stride - element), first_plane * plane_size + cell});
                }
            }
        }
    }

    size_t rows;
    size_t element_size;
    size_t stride;
    size_t groups;
    size_t octets;
    size_t plane_size;
};

void planes_to_values(const QbitShape &shape, const uint8_t *planes, uint8_t *values) {
    shape.for_each_tile([&](Tile tile) {
        uint64_t bits = 0;
        for (size_t plane = 0; plane < 8; plane++) {
            bits = bits << 8 | planes[tile.plane_byte + plane * shape.plane_size];
        }
        bits = transpose_bits(bits);
        for (size_t i = 0; i < tile.elements; i++) {
            values[tile.value_byte + i * shape.element_size] = static_cast<uint8_t>(bits >> (8 * i));
        }
    });
}

void values_to_planes(const QbitShape &shape, const uint8_t *values, uint8_t *planes) {
    shape.for_each_tile([&](Tile tile) {
        uint64_t bits = 0;
        for (size_t i = 0; i < tile.elements; i++) {
            bits |= uint64_t{values[tile.value_byte + i * shape.element_size]} << (8 * i);
        }
        bits = transpose_bits(bits);
        for (size_t plane = 0; plane < 8; plane++) {
            planes[tile.plane_byte + plane * shape.plane_size] =
                static_cast<uint8_t>(bits >> (56 - 8 * plane));
        }
    });
}

} // namespace

Task<> read_qbit(Reading &reading, Column &column, uint64_t rows) {
    if (rows == 0) co_return;
    const QbitShape shape(column.stored_type(), rows);
    reading.budget.charge(rows, shape.wire_bytes_per_row());
    Buffer planes(column.memory());
    co_await reading.in.append_to(planes, rows * shape.wire_bytes_per_row());
    planes_to_values(shape, planes.data(), column.values.extend(rows * column.width));
}

Task<> write_qbit(Writing &writing, const Column &column) {
    if (column.rows == 0) co_return;
    const QbitShape shape(column.stored_type(), column.rows);
    const size_t size = column.rows * shape.wire_bytes_per_row();
    values_to_planes(shape, column.values.data(), writing.out.reserve(size));
    writing.out.advance(size);
    co_await writing.out.room();
}

} // namespace chn
