#include "base/json.hpp"

#include "base/bytes.hpp"
#include "base/error.hpp"

// RapidJSON's stack finds out that it is empty by adding to a null pointer, which it never follows.
#ifdef __clang__
#pragma clang attribute push(__attribute__((no_sanitize("pointer-overflow"))), apply_to = function)
#endif
#include <rapidjson/error/en.h>
#include <rapidjson/memorystream.h>
#include <rapidjson/reader.h>
#ifdef __clang__
#pragma clang attribute pop
#endif

#include <algorithm>

namespace chn {
namespace {

// RapidJSON's own allocator lets a failure through as a null pointer.
struct JsonAllocator {
    static void *Realloc(void *memory, size_t old_size, size_t size) {
        void *moved = ::operator new(size);
        copy_bytes(moved, memory, std::min(old_size, size));
        Free(memory);
        return moved;
    }
    static void Free(void *memory) { ::operator delete(memory); }
};

class JsonBuilder : public rapidjson::BaseReaderHandler<rapidjson::UTF8<>, JsonBuilder> {
public:
    using Size = rapidjson::SizeType;

    explicit JsonBuilder(const JsonBounds &bounds) : bounds_(bounds) {}

    bool Null() { return add(Json::Kind::literal, "null"); }
    bool Bool(bool value) { return add(Json::Kind::literal, value ? "true" : "false"); }
    bool RawNumber(const char *text, Size size, bool) { return add(Json::Kind::literal, {text, size}); }
    bool String(const char *text, Size size, bool) { return add(Json::Kind::string, {text, size}); }
    bool StartObject() { return open(Json::Kind::object); }
    bool StartArray() { return open(Json::Kind::array); }
    bool EndObject(Size) { return close(); }
    bool EndArray(Size) { return close(); }
    bool Key(const char *text, Size size, bool) {
        key_.assign(text, size);
        return true;
    }

    Json take() { return std::move(holder_.items.front()); }

private:
    bool add(Json::Kind kind, std::string_view text) {
        if (++count_ > bounds_.max_values)
            fail(CHN_ERR_LIMIT, bounds_.noun, " has over ", bounds_.max_values, " values");
        open_.back()->items.push_back({kind, std::move(key_), std::string(text), {}});
        key_.clear();
        return true;
    }

    bool open(Json::Kind kind) {
        if (open_.size() > bounds_.max_depth)
            fail(CHN_ERR_LIMIT, bounds_.noun, " nests over ", bounds_.max_depth, " deep");
        add(kind, {});
        open_.push_back(&open_.back()->items.back());
        return true;
    }

    bool close() {
        open_.pop_back();
        return true;
    }

    const JsonBounds &bounds_;
    Json holder_;
    std::vector<Json *> open_{&holder_};
    std::string key_;
    size_t count_ = 0;
};

} // namespace

const Json *Json::find(std::string_view member) const {
    for (const Json &item : items) {
        if (item.key == member) return &item;
    }
    return nullptr;
}

std::string_view Json::text_of(std::string_view member) const {
    const Json *item = find(member);
    return item == nullptr ? std::string_view() : item->text;
}

Json parse_json(std::string_view text, const JsonBounds &bounds) {
    if (text.size() > INT32_MAX) fail(CHN_ERR_LIMIT, bounds.noun, " has over 2 GiB of JSON");
    JsonBuilder builder(bounds);
    rapidjson::MemoryStream stream(text.data(), text.size());
    rapidjson::GenericReader<rapidjson::UTF8<>, rapidjson::UTF8<>, JsonAllocator> reader;
    constexpr unsigned flags = rapidjson::kParseIterativeFlag | rapidjson::kParseNumbersAsStringsFlag;
    const rapidjson::ParseResult result = reader.Parse<flags>(stream, builder);
    // RapidJSON takes a NUL for the end of the text.
    if (result.IsError() || stream.Tell() != text.size()) {
        fail(bounds.if_malformed, "malformed JSON in ", in_quotes(text), ": ",
             result.IsError() ? rapidjson::GetParseError_En(result.Code()) : "it holds a NUL byte");
    }
    return builder.take();
}

void append_json_string(std::string &to, std::string_view bytes) {
    constexpr std::string_view special = "\"\\/\b\f\n\r\t";
    constexpr std::string_view letters = "\"\\/bfnrt";
    to += '"';
    for (size_t i = 0; i < bytes.size(); i++) {
        const auto byte = static_cast<uint8_t>(bytes[i]);
        if (const size_t found = special.find(bytes[i]); found != std::string_view::npos) {
            to += {'\\', letters[found]};
        } else if (byte < 0x20) {
            to += {'\\', 'u', '0', '0', "01"[byte >> 4], "0123456789ABCDEF"[byte & 15]};
        } else if (byte == 0xE2 && (bytes.substr(i, 3) == "\u2028" || bytes.substr(i, 3) == "\u2029")) {
            to += bytes.substr(i, 3) == "\u2028" ? "\\u2028" : "\\u2029";
            i += 2;
        } else {
            to += bytes[i];
        }
    }
    to += '"';
}

void append_json(std::string &to, const Json &value) {
    if (value.kind == Json::Kind::string) {
        append_json_string(to, value.text);
    } else if (value.kind == Json::Kind::literal) {
        to += value.text;
    } else {
        const bool is_object = value.kind == Json::Kind::object;
        to += is_object ? '{' : '[';
        for (const Json &item : value.items) {
            if (&item != &value.items.front()) to += ',';
            if (is_object) {
                append_json_string(to, item.key);
                to += ':';
            }
            append_json(to, item);
        }
        to += is_object ? '}' : ']';
    }
}

} // namespace chn
