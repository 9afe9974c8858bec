#pragma once

// Follows the settings that change what a value means: the session's zone, and whether NULL stands for
// DEFAULT. Where the zone cannot be told from what has been sent, as after SET profile, the server is asked
// once.

#include "session/protocol.hpp"

namespace chn {

class ValueSettings {
public:
    // `needs_exact_zone` is for a query that carries values. For others, the server's zone will do where its
    // greeting could not tell of another.
    void begin_query(const Request &request, const ServerInfo &server, bool needs_exact_zone);
    void query_succeeded();

    // For the present query. Null while the zone is unknown.
    const ContextPtr &context() const { return context_; }

    // The settings that a query needs to be in the same zone, beside those of its request.
    const std::vector<Setting> &zone_settings() const { return zone_settings_; }
    void learn_zone(std::string zone);

private:
    void set_zone(const std::string &zone);

    bool greeting_holds_ = true; // no SET has touched the zone
    bool session_null_as_default_ = false;
    // What the server has answered, by the settings that a query had.
    std::map<std::string, std::string> learnt_zones_;

    // Of the present query
    std::vector<Setting> zone_settings_;
    std::string zone_key_;
    bool null_as_default_ = false;
    bool sets_zone_ = false;
    std::optional<bool> sets_null_as_default_;
    ContextPtr context_;
};

} // namespace chn
