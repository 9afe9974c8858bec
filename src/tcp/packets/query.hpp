#pragma once

#include "tcp/packets/client_info.hpp"

namespace chn {

// What a connection adds to a Request, to make a Query packet of it.
struct QueryEnvelope {
    ClientInfo client;
    std::vector<Setting> added_settings;
    std::string secret_hash;
    bool compressed = false;
};

// `server` is the server's own revision, and `revision` the negotiated one.
// Fails if the request has something that the revision cannot carry and that must not be dropped.
void check_query(const Request &request, Revision revision, Revision server);

// Cannot fail after check_query.
void write_query(Output &out, const Request &request, const QueryEnvelope &envelope, Revision revision,
                 Revision server);
Task<> read_query(Input &in, Request &request, QueryEnvelope &envelope, Revision revision, Revision server);

// Fails with CHN_ERR_UNSUPPORTED unless `revision` has the gate.
void require_gate(Revision revision, Gate gate, std::string_view feature);

} // namespace chn
