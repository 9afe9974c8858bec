#include "session/known_settings.hpp"

#include "base/error.hpp"
#include "sql/settings.hpp"
#include "types/name.hpp"

#include <algorithm>

namespace chn {
namespace {

// In the order of KnownSettings::Key.
constexpr std::array<std::string_view, 8> followed_settings = {
    "output_format_native_encode_types_in_binary_format",
    "input_format_native_decode_types_in_binary_format",
    "network_compression_method",
    "network_zstd_compression_level",
    "readonly",
    "profile",
    "output_format_native_use_flattened_dynamic_and_json_serialization",
    "output_format_native_write_json_as_string",
};

// Old servers take these only in lower case, and new ones in any.
const char *method_setting(CompressionMethod method) {
    switch (method) {
    case CompressionMethod::stored: return "none";
    case CompressionMethod::lz4: return "lz4";
    case CompressionMethod::lz4hc: return "lz4hc";
    case CompressionMethod::zstd: break;
    }
    return "zstd";
}

} // namespace

std::optional<KnownSettings::Key> KnownSettings::key_of(std::string_view name) {
    static_assert(followed_settings.size() == keys);
    const auto *found = std::find(followed_settings.begin(), followed_settings.end(), name);
    if (found == followed_settings.end()) return std::nullopt;
    return static_cast<Key>(found - followed_settings.begin());
}

void KnownSettings::greet(const ServerInfo &server) {
    tells_settings_ = server.tells_settings;
    old_server_ = !Revision(server.revision).has(Gate::settings_as_strings);
    for (const Setting &setting : server.settings) {
        if (const auto key = key_of(setting.name)) session_[*key].value = setting.value;
    }
}

void KnownSettings::learn_read_only(uint64_t level) {
    tells_settings_ = true;
    session_[readonly].value = concat(level);
}

void KnownSettings::begin_query(const Request &request) {
    secondary_ = request.query_kind == 2;
    query_ = session_;
    for (const Setting &setting : request.settings) {
        if (const auto key = key_of(setting.name)) query_[*key] = {setting.value, true};
    }
    decodes_types_early_ = is_switched_on(query_[decode_types].value);

    const SqlSettings found = find_settings(request.sql);
    is_set_ = found.lasting;
    if (is_set_) after_set_ = session_;
    for (const SqlSetting &setting : found.settings) {
        const auto key = key_of(setting.name);
        if (!key) continue;
        const Known known = setting.is_default ? Known() : Known{setting.value, true};
        query_[*key] = known;
        if (is_set_) after_set_[*key] = known;
    }
}

void KnownSettings::query_succeeded() {
    if (is_set_) session_ = after_set_;
}

bool KnownSettings::binary_types_from_server() const {
    return !secondary_ && is_switched_on(query_[encode_types].value);
}

bool KnownSettings::binary_types_to_server() const {
    return !secondary_ && is_switched_on(query_[decode_types].value);
}

bool KnownSettings::binary_types_in_externals() const {
    return !secondary_ && decodes_types_early_;
}

bool KnownSettings::may_change_settings() const {
    // An old server ignores a read-only user's settings. A newer one closes the connection.
    if (old_server_) return true;
    return tells_settings_ && session_[readonly].value != "1" && !session_[profile].from_caller;
}

void KnownSettings::ask_for_compression(const Compression &compression,
                                        std::vector<Setting> &settings) const {
    if (query_[method].from_caller || !may_change_settings()) return;
    if (old_server_ && compression.method == CompressionMethod::stored) return;
    settings.push_back({std::string(followed_settings[method]), method_setting(compression.method)});
    if (compression.method == CompressionMethod::zstd && compression.level != 0 &&
        !query_[zstd_level].from_caller) {
        settings.push_back({std::string(followed_settings[zstd_level]), concat(compression.level)});
    }
}

Compression KnownSettings::answer_compression(Compression usual) const {
    using enum CompressionMethod;
    for (const CompressionMethod named : {stored, lz4, lz4hc, zstd}) {
        if (named != usual.method && same_word(query_[method].value, method_setting(named)))
            usual = {named, 0, usual.threads};
    }
    return usual;
}

Encodings KnownSettings::answer_encodings(Encodings usual) const {
    usual.flattened = usual.flattened || is_switched_on(query_[flattened].value);
    usual.json_as_text = is_switched_on(query_[json_as_text].value);
    return usual;
}

} // namespace chn
