// Building blocks, from rows or from buffers.
#ifndef CHNATIVE_CPP_BUILDER_HPP
#define CHNATIVE_CPP_BUILDER_HPP

#include <chnative/cpp/put.hpp>

#include <vector>

namespace chnative {

// A view that lasts as long as its builder. Buffers are copied.
class Slot {
public:
    explicit Slot(chn_slot *slot) : slot_(slot) {
        if (slot == nullptr) throw std::out_of_range("there is no such slot");
    }

    Slot child(size_t index) const { return Slot(chn_slot_child(slot_, index)); }

    // For a UUID, an array of bytes or a Uuid is in the order of its text.
    template <std::ranges::contiguous_range Values>
    void set_values(const Values &values) const {
        using T = std::ranges::range_value_t<Values>;
        static_assert(std::is_trivially_copyable_v<T>);
        detail::check_meaning<T>(chn_slot_type(slot_));
        if (detail::is_uuid_bytes<T>(chn_slot_type(slot_)))
            return set_uuids(std::ranges::data(values), std::ranges::size(values));
        call(chn_slot_set_values, slot_, std::ranges::data(values), std::ranges::size(values), sizeof(T),
             nullptr, nullptr);
    }

    // One more than there are rows, the first 0.
    void set_offsets(std::span<const uint64_t> offsets) const {
        if (offsets.empty()) throw std::invalid_argument("offsets start with a 0");
        call(chn_slot_set_offsets, slot_, offsets.data(), offsets.size() - 1, nullptr, nullptr);
    }

    template <std::ranges::input_range Strings>
    void set_strings(Strings &&strings) const {
        std::vector<uint64_t> offsets{0};
        std::string bytes;
        for (const auto &text : strings) offsets.push_back(bytes.append(text).size());
        set_offsets(offsets);
        set_values(bytes);
    }

    chn_slot *get() const { return slot_; }

private:
    void set_uuids(const void *uuids, size_t count) const;

    chn_slot *slot_;
};

class Builder : public detail::Owner<chn_builder, chn_builder_free> {
public:
    Builder() : Owner(detail::output<chn_builder *>(chn_builder_new, nullptr)) {}
    explicit Builder(const Block &header)
        : Owner(detail::output<chn_builder *>(chn_builder_new, header.get())) {}

    Builder &add_column(std::string_view name, std::string_view type) {
        call(chn_builder_add_column, get(), name.data(), name.size(), type.data(), type.size());
        return *this;
    }

    Slot operator[](size_t column) { return Slot(chn_builder_slot(get(), column)); }

    // One value for each column.
    template <class... Values>
    void add_row(const Values &...values) {
        add_row_with([&] { (detail::put(get(), values), ...); });
    }

    // Adds the row whose values `put` gives to get(). If it throws, the row is taken back.
    template <class Put>
    void add_row_with(Put put) {
        try {
            put();
        } catch (...) {
            chn_builder_cancel_row(get());
            throw;
        }
        call(chn_builder_end_row, get());
    }

    size_t rows() const { return chn_builder_rows(get()); }
    size_t bytes() const { return chn_builder_bytes(get()); }
    // Whether a streamed insert should now send what it holds, by its rows, bytes and age.
    bool is_due() const { return chn_builder_due(get()) != 0; }
    Block finish() { return Block(detail::output<chn_block *>(chn_builder_finish, get())); }
};

inline void Slot::set_uuids(const void *uuids, size_t count) const {
    Builder builder;
    builder.add_column("uuid", "UUID");
    for (size_t i = 0; i < count; i++) {
        builder.add_row_with([&] {
            call(chn_builder_put_uuid, builder.get(), static_cast<const char *>(uuids) + i * sizeof(Uuid));
        });
    }
    call(chn_slot_set_column, slot_, builder.finish().get(), size_t{0});
}

} // namespace chnative

#endif
