#include "tcp/packets/query.hpp"

#include "base/error.hpp"
#include "tcp/packets/binary_settings.hpp"
#include "tcp/packets/fields.hpp"
#include "tcp/packets/setting_types.hpp"
#include "tcp/packets/settings.hpp"

namespace chn {
namespace {

// An empty name would end its list, and what follows would be read as the rest of the packet.
void require_name(std::string_view name, std::string_view owner) {
    if (name.empty()) fail(CHN_ERR_MISUSE, owner, " needs a name");
}

void check_named_blocks(const std::vector<NamedBlock> &blocks, std::string_view owner) {
    for (const NamedBlock &named : blocks) {
        require_name(named.name, owner);
        if (named.block->columns.empty()) {
            fail(CHN_ERR_MISUSE, owner, " needs at least one column, and ", in_quotes(named.name),
                 " has none");
        }
    }
}

// In binary form there are no flags, by which a server could skip a setting that it does not know.
bool is_left_out(const Setting &setting, Revision server) {
    return (setting.flags & Setting::important) == 0 && !binary_setting_type(setting.name, server);
}

void write_query_settings(Output &out, const std::vector<Setting> &settings, Revision revision,
                          Revision server) {
    for (const Setting &setting : settings) {
        if (revision.has(Gate::settings_as_strings)) {
            write_setting(out, setting);
        } else if (!is_left_out(setting, server)) {
            write_binary_setting(out, setting, server);
        }
    }
}

// The list is wrapped in a String.
Task<> read_external_roles(Input &in, std::vector<std::string> &roles) {
    const std::string encoded = co_await read_field(in, "the external roles", max_text_bytes);
    if (encoded.empty()) co_return;
    Input inner;
    inner.view(as_bytes(encoded));
    Task<std::vector<std::string>> names = read_names(inner, "the external roles");
    if (!names.done()) fail(CHN_ERR_PROTOCOL, "the list of external roles is cut short");
    roles = names.take();
}

Task<> read_parameters(Input &in, std::vector<Parameter> &parameters) {
    std::vector<Setting> settings;
    co_await read_settings(in, settings);
    for (Setting &setting : settings)
        parameters.push_back({std::move(setting.name), std::move(setting.value)});
}

} // namespace

void require_gate(Revision revision, Gate gate, std::string_view feature) {
    if (revision.has(gate)) return;
    fail(CHN_ERR_UNSUPPORTED, feature, " need protocol revision ", Revision(gate).number(),
         ", but the server's age or max_revision holds this connection to ", revision.number());
}

void check_query(const Request &request, Revision revision, Revision server) {
    for (const Setting &setting : request.settings) {
        require_name(setting.name, "a setting");
        if (!revision.has(Gate::settings_as_strings) && !is_left_out(setting, server))
            check_binary_setting(setting, server);
    }
    for (const Parameter &parameter : request.parameters) {
        require_name(parameter.name, "a parameter");
        require_gate(revision, Gate::parameters, "query parameters");
    }
    check_named_blocks(request.tables, "an external table");
    check_named_blocks(request.scalars, "a scalar");
    if (!request.scalars.empty()) require_gate(revision, Gate::scalars, "scalars");
    // Without these, a query would run with other rights than the caller meant.
    if (!request.external_roles.empty()) require_gate(revision, Gate::external_roles, "external roles");
    if (request.current_roles) require_gate(revision, Gate::current_roles, "current roles");
    if (!request.forwarded_jwt.empty()) require_gate(revision, Gate::jwt_in_interserver, "forwarded JWTs");
    if (request.replica.asks_for_tasks) require_gate(revision, Gate::parallel_replicas, "parallel replicas");
    if (!request.raw_format.empty()) {
        fail(CHN_ERR_UNSUPPORTED, "the format ", in_quotes(request.raw_format),
             " needs an HTTP connection: the native protocol carries only Native blocks");
    }
}

void write_query(Output &out, const Request &request, const QueryEnvelope &envelope, Revision revision,
                 Revision server) {
    out.string(request.query_id);
    if (revision.has(Gate::client_info)) write_client_info(out, envelope.client, request, revision);
    write_query_settings(out, envelope.added_settings, revision, server);
    write_query_settings(out, request.settings, revision, server);
    end_settings(out);
    if (revision.has(Gate::external_roles)) out.string(encoded_names(request.external_roles));
    if (revision.has(Gate::interserver_secret)) out.string(envelope.secret_hash);
    out.varuint(request.stage);
    out.varuint(envelope.compressed ? 1 : 0);
    out.string(request.sql);
    if (revision.has(Gate::parameters)) {
        for (const Parameter &parameter : request.parameters) write_parameter(out, parameter);
        end_settings(out);
    }
}

Task<> read_query(Input &in, Request &request, QueryEnvelope &envelope, Revision revision, Revision server) {
    request.query_id = co_await read_field(in, "the query id");
    if (revision.has(Gate::client_info)) {
        co_await read_client_info(in, envelope.client, request, revision);
    }
    if (revision.has(Gate::settings_as_strings)) {
        co_await read_settings(in, request.settings);
    } else {
        co_await read_binary_settings(in, request.settings, server);
    }
    if (revision.has(Gate::external_roles)) {
        co_await read_external_roles(in, request.external_roles);
    }
    if (revision.has(Gate::interserver_secret)) {
        envelope.secret_hash = co_await read_field(in, "the inter-server hash");
    }
    request.stage = co_await in.varuint();
    const uint64_t compression = co_await in.varuint();
    envelope.compressed = compression != 0;
    request.sql = co_await read_field(in, "the query", max_text_bytes);
    if (revision.has(Gate::parameters)) {
        co_await read_parameters(in, request.parameters);
    }
}

} // namespace chn
