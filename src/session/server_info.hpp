#pragma once

// What a server tells of itself at login.

#include "base/revision.hpp"
#include "session/request.hpp"

namespace chn {

struct PasswordRule {
    std::string pattern;
    std::string message;
};

struct ServerInfo {
    std::string name;
    std::string display_name;
    std::string time_zone;
    uint64_t version_major = 0;
    uint64_t version_minor = 0;
    uint64_t version_patch = 0;
    uint64_t revision = 0;
    Revision negotiated;
    bool chunked_send = false;
    bool chunked_receive = false;
    uint64_t nonce = 0;
    uint64_t parallel_replicas_version = 0;
    uint64_t query_plan_version = 0;
    uint64_t cluster_function_version = 0;
    std::vector<Setting> settings;
    bool tells_settings = false; // `settings` has those of the user's profile
    bool hides_settings = false; // it could have told them, and told none
    std::vector<PasswordRule> password_rules;

    bool has_session_zones() const {
        return std::pair(version_major, version_minor) >= std::pair<uint64_t, uint64_t>(23, 6);
    }
    // See Format.
    bool has_empty_dictionaries() const { return version_major < 19; }
    // Without parameters, DateTime64, Bool and input().
    bool is_old() const { return version_major < 20; }
};

} // namespace chn
