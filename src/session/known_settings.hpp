#pragma once

#include "session/protocol.hpp"

namespace chn {

// Follows the few settings that change what is on the wire or how it is to be read. The server never reports
// them, so they are gathered from its Hello, from SET statements, from each request and from its SQL.
class KnownSettings {
public:
    void greet(const ServerInfo &server);
    void learn_read_only(uint64_t level);

    void begin_query(const Request &request);
    // A SET statement counts only once it has succeeded.
    void query_succeeded();

    // For the present query:
    bool binary_types_from_server() const;
    bool binary_types_to_server() const;
    // Over HTTP, external tables are read before the SQL is parsed, so its SETTINGS clause has no effect.
    bool binary_types_in_externals() const;

    // Adds the settings that make the server compress as we do, unless the caller chose or they could be
    // refused.
    void ask_for_compression(const Compression &compression, std::vector<Setting> &settings) const;

    // For the server's side: `usual`, as the client's settings change it.
    Compression answer_compression(Compression usual) const;
    Encodings answer_encodings(Encodings usual) const;

private:
    enum Key : uint8_t {
        encode_types,
        decode_types,
        method,
        zstd_level,
        readonly,
        profile,
        flattened,
        json_as_text,
        keys
    };

    struct Known {
        std::string value;
        bool from_caller = false;
    };
    using Values = std::array<Known, keys>;

    static std::optional<Key> key_of(std::string_view name);
    bool may_change_settings() const;

    Values session_;
    Values query_;
    Values after_set_;
    bool is_set_ = false;
    bool secondary_ = false;
    bool decodes_types_early_ = false;
    bool tells_settings_ = false;
    bool old_server_ = false;
};

} // namespace chn
