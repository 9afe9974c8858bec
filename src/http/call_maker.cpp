#include "http/call_maker.hpp"

#include "http/ascii.hpp"
#include "http/request_head.hpp"
#include "session/table_description.hpp"
#include "sql/settings.hpp"
#include "types/literals.hpp"

namespace chn {
namespace {

// Proxies commonly refuse a request line of over 8 KiB.
constexpr size_t longest_parameters_in_url = size_t{2} << 10;

// The server would read these, in any case, as part of the request, and not as settings.
constexpr std::string_view reserved_fields[] = {
    "client_protocol_version", "close_session", "compress",        "database", "decompress",
    "default_format",          "password",      "query",           "query_id", "quota_key",
    "session_check",           "session_id",    "session_timeout", "user",
};

std::string hex_of(Bytes bytes) {
    std::string text;
    for (const uint8_t byte : bytes) text += {"0123456789abcdef"[byte >> 4], "0123456789abcdef"[byte & 15]};
    return text;
}

bool has_field(const std::vector<HttpField> &fields, std::string_view name) {
    return std::ranges::any_of(fields,
                               [&](const HttpField &field) { return ascii::same_letters(field.name, name); });
}

void refuse_over_http(bool is_used, std::string_view feature) {
    if (is_used) fail(CHN_ERR_UNSUPPORTED, "HTTP cannot carry ", feature, ": use a clickhouse:// URL");
}

void append_login(std::string &headers, const Credentials &login) {
    if (!login.jwt.empty()) {
        append_header(headers, "Authorization", "Bearer " + login.jwt);
    } else if (login.user.find(':') == std::string::npos) {
        append_header(headers, "Authorization", basic_authorization(login.user, login.password));
    } else {
        append_header(headers, "X-ClickHouse-User", login.user);
        append_header(headers, "X-ClickHouse-Key", login.password);
    }
}

// A caller's own header takes the place of the library's.
std::string standing_headers(const SessionConfig &config, const HttpConfig &http) {
    refuse_over_http(config.credentials.ssh_signer != nullptr, "a login with an SSH key");
    refuse_over_http(!config.credentials.cluster_secret.empty(), "an inter-server login");
    std::string headers;
    if (!has_field(http.headers, "Host")) append_header(headers, "Host", http.host);
    if (!has_field(http.headers, "User-Agent")) append_header(headers, "User-Agent", config.client_name);
    if (!has_field(http.headers, "Authorization") && !has_field(http.headers, "X-ClickHouse-User")) {
        append_login(headers, config.credentials);
    }
    if (http.through_proxy && !http.proxy_authorization.empty()) {
        append_header(headers, "Proxy-Authorization", http.proxy_authorization);
    }
    for (const HttpField &field : http.headers) append_header(headers, field.name, field.value);
    return headers;
}

// A form has no way to escape the name of a part.
bool fits_in_form(std::string_view name) {
    return std::ranges::none_of(
        name, [](char letter) { return ascii::is_control(letter) || letter == '"' || letter == '\\'; });
}

void check_request(const Request &request) {
    refuse_over_http(!request.scalars.empty(), "scalars");
    refuse_over_http(request.stage != Request().stage, "a query stage");
    refuse_over_http(request.query_kind != Request().query_kind, "a secondary query");
    refuse_over_http(!request.external_roles.empty() || request.current_roles, "forwarded roles");
    refuse_over_http(!request.forwarded_jwt.empty(), "a forwarded JWT");
    refuse_over_http(request.is_insert && !request.tables.empty(), "external tables with an insert's rows");
    if (!request.raw_format.empty() && !ascii::is_identifier(request.raw_format)) {
        fail(CHN_ERR_OPTION, in_quotes(request.raw_format), " is not the name of a format");
    }
    for (const Setting &setting : request.settings) {
        const auto is_named = [&](std::string_view field) {
            return ascii::same_letters(setting.name, field);
        };
        if (setting.name.starts_with("param_") || std::ranges::any_of(reserved_fields, is_named)) {
            fail(CHN_ERR_OPTION, "over HTTP, ", in_quotes(setting.name), " cannot be sent as a setting");
        }
    }
    for (const NamedBlock &table : request.tables) {
        if (table.name.empty() || table.block->columns.empty()) {
            fail(CHN_ERR_MISUSE, "an external table needs a name and at least one column");
        }
        refuse_over_http(
            !fits_in_form(table.name),
            "an external table whose name has a double quote, a backslash or a control character");
    }
}

bool can_stop_logging(std::string_view setting, std::string_view value) {
    if (setting == "log_queries") return value != "1" && !is_keyword(value, "TRUE");
    return setting == "log_queries_probability" || setting.starts_with("log_queries_min_") ||
           setting == "profile";
}

std::string structure_of(const Block &block) {
    std::string structure;
    for (size_t i = 0; i < block.columns.size(); i++) {
        // Old servers take no quotes here.
        const std::string &name = block.names[i];
        structure += concat(i == 0 ? "" : ", ", ascii::is_identifier(name) ? name : sql_quoted(name, '`'),
                            ' ', block.columns[i].type->name());
    }
    return structure;
}

} // namespace

CallMaker::CallMaker(const SessionConfig &config, HttpConfig http)
    : config_(config), http_(std::move(http)), headers_(standing_headers(config_, http_)) {}

std::string CallMaker::random_hex() const {
    return hex_of(as_bytes(config_.crypto->random_bytes(16)));
}

CallMaker::Fields CallMaker::session_fields() const {
    Fields fields;
    // The field would override USE.
    if (!config_.database.empty() && !database_was_changed_) fields.push_back({"database", config_.database});
    if (http_.session_id.empty()) return fields;
    fields.push_back({"session_id", http_.session_id});
    fields.push_back({"session_timeout", concat(http_.session_timeout)});
    if (session_is_known_) fields.push_back({"session_check", "1"});
    return fields;
}

std::string CallMaker::head(const Fields &fields) const {
    return request_line(http_, fields) + headers_;
}

HttpCall CallMaker::greeting(Revision asked) const {
    Fields fields = session_fields();
    fields.push_back({"default_format", "Native"});
    if (asked.number() != 0) fields.push_back({"client_protocol_version", concat(asked.number())});
    HttpCall call;
    call.head = head(fields);
    call.sql = greeting_sql();
    call.expected.raw = true;
    call.repeatable = true;
    return call;
}

void CallMaker::greet(ServerFacts facts) {
    facts_ = std::move(facts);
    known_.greet(facts_.info);
    session_is_known_ = !http_.session_id.empty();
}

HttpCall CallMaker::own_statement(std::string sql, bool in_session) const {
    HttpCall call;
    call.head = head(in_session ? session_fields() : Fields());
    call.sql = std::move(sql) + " FORMAT TabSeparated";
    call.expected.raw = true;
    call.repeatable = true;
    return call;
}

void CallMaker::begin_query(RequestPtr request) {
    check_request(*request);
    request_ = std::move(request);
    kind_ = kind_of_statement(request_->sql);
    query_id_ = request_->query_id.empty() ? random_hex() : request_->query_id;
    known_.begin_query(*request_);
    const bool needs_session = kind_ == StatementKind::use || kind_ == StatementKind::stateful;
    if (needs_session && http_.session_id.empty()) http_.session_id = random_hex();
}

void CallMaker::query_succeeded() {
    known_.query_succeeded();
    session_is_known_ = !http_.session_id.empty();
    database_was_changed_ = database_was_changed_ || kind_ == StatementKind::use;
    if (kind_ != StatementKind::stateful) return;
    const SqlSettings found = find_settings(request_->sql);
    if (!found.lasting) return;
    for (const SqlSetting &setting : found.settings) {
        set_in_session_[setting.name] = setting.value;
        if (setting.is_default) set_in_session_.erase(setting.name);
    }
}

bool CallMaker::may_go_unlogged() const {
    const auto stops = [](const auto &setting) { return can_stop_logging(setting.name, setting.value); };
    return std::ranges::any_of(facts_.info.settings, stops) ||
           std::ranges::any_of(request_->settings, stops) ||
           std::ranges::any_of(find_settings(request_->sql).settings, stops) ||
           std::ranges::any_of(set_in_session_,
                               [](const auto &set) { return can_stop_logging(set.first, set.second); });
}

bool CallMaker::outdates_facts() const {
    return kind_ == StatementKind::stateful &&
           std::ranges::any_of(find_settings(request_->sql).settings, [](const SqlSetting &setting) {
               return setting.name == "readonly" || setting.name == "profile";
           });
}

CallMaker::Fields CallMaker::query_fields() const {
    Fields fields = session_fields();
    const std::string &quota_key = request_->quota_key.empty() ? config_.quota_key : request_->quota_key;
    if (!quota_key.empty()) fields.push_back({"quota_key", quota_key});
    for (const Setting &setting : request_->settings) fields.push_back({setting.name, setting.value});
    return fields;
}

std::string CallMaker::query_head(const Fields &fields) const {
    std::string text = head(fields);
    if (const std::optional<TraceContext> &trace = request_->trace) {
        append_header(text, "traceparent",
                      concat("00-", hex_of(trace->trace_id), '-', hex_of(trace->span_id), '-',
                             hex_of({&trace->flags, 1})));
        if (!trace->state.empty()) append_header(text, "tracestate", trace->state);
    }
    return text;
}

// Unless the caller chose, or the server would refuse it.
void CallMaker::add_setting(Fields &fields, std::string_view name, std::string_view value) const {
    if (!facts_.changeable.contains(name) || has_field(fields, name)) return;
    fields.push_back({std::string(name), std::string(value)});
}

void CallMaker::ask_for_native(Fields &fields, HttpCall &call) const {
    const Revision layout = facts_.info.negotiated;
    fields.push_back({"default_format", "Native"});
    if (layout.number() != 0) fields.push_back({"client_protocol_version", concat(layout.number())});
    call.expected.format = {layout, known_.binary_types_from_server(), facts_.info.version_major < 19};
}

void CallMaker::ask_for_framing(Fields &fields, HttpCall &call) const {
    constexpr std::string_view setting = "framing_output_format";
    constexpr Framing chosen[] = {Framing::event_stream, Framing::none, Framing::event_stream,
                                  Framing::json_base64, Framing::json_string};
    const Framing framing = chosen[static_cast<size_t>(http_.framing)];
    const bool is_demanded = http_.framing != FramingChoice::automatic && framing != Framing::none;
    if (is_demanded && !facts_.changeable.contains(setting)) {
        fail(CHN_ERR_UNSUPPORTED, "framing=", framing_name(framing),
             " needs ClickHouse 26.8 or later, and a user who may change ", setting);
    }
    add_setting(fields, setting, framing_name(framing));
    call.expected.maybe_unlogged = may_go_unlogged();
}

// Parameters and external tables go in the URL or, with the SQL, in a form.
void CallMaker::attach_data(Fields &fields, HttpCall &call) const {
    Fields parameters;
    size_t size = 0;
    bool fit = !call.takes_rows && kind_ != StatementKind::insert;
    for (const Parameter &parameter : request_->parameters) {
        parameters.push_back({"param_" + parameter.name, parameter.text});
        size += parameter.name.size() + parameter.text.size();
        fit = fit && fits_in_form(parameter.name);
    }
    Fields &place = fit && size > longest_parameters_in_url ? call.form : fields;
    place.insert(place.end(), parameters.begin(), parameters.end());
    if (call.form.empty() && request_->tables.empty()) return;

    call.boundary = random_hex();
    call.format.binary_types = known_.binary_types_in_externals();
    call.tables = request_->tables;
    std::ranges::stable_sort(call.tables, {}, &NamedBlock::name);
    for (size_t i = 0; i < call.tables.size(); i++) {
        const NamedBlock &table = call.tables[i];
        if (i != 0 && call.tables[i - 1].name == table.name) continue;
        call.form.push_back({table.name + "_format", "Native"});
        call.form.push_back({table.name + "_structure", structure_of(*table.block)});
    }
}

HttpCall CallMaker::query() const {
    HttpCall call;
    Fields fields = query_fields();
    fields.push_back({"query_id", query_id_});
    call.expected.raw = !request_->raw_format.empty();
    if (call.expected.raw) {
        fields.push_back({"default_format", request_->raw_format});
    } else {
        ask_for_native(fields, call);
    }
    ask_for_framing(fields, call);
    add_setting(fields, "http_write_exception_in_output_format", "0");

    // Nothing would tell an old server's late exception from raw output. And a proxy stops sending a request
    // once its response has begun.
    const bool uploads_rows = kind_ == StatementKind::insert && has_inline_rows(request_->sql);
    if ((call.expected.raw && !facts_.marks_exceptions) || uploads_rows)
        fields.push_back({"wait_end_of_query", "1"});

    // Old servers lose a small result under compress=1.
    call.expected.compressed = config_.compression && facts_.info.version_major >= 20;
    if (call.expected.compressed) {
        fields.push_back({"compress", "1"});
        std::vector<Setting> settings;
        known_.ask_for_compression(*config_.compression, settings);
        for (const Setting &setting : settings) add_setting(fields, setting.name, setting.value);
    }
    call.repeatable = kind_ == StatementKind::select || kind_ == StatementKind::other_read;
    const FormatClause format =
        kind_ == StatementKind::insert ? FormatClause() : find_format_clause(request_->sql);
    call.sql = format.discards_rows ? request_->sql : without_clause(request_->sql, format.text);
    attach_data(fields, call);
    call.head = query_head(fields);
    return call;
}

HttpCall CallMaker::insert(const InsertClauses &insert) const {
    HttpCall call;
    call.sql =
        concat(insert.head, "FORMAT ", request_->raw_format.empty() ? "Native" : request_->raw_format, '\n');
    call.takes_rows = true;
    call.repeatable = true; // until it has rows
    call.compressed = config_.compression.has_value();
    call.format.binary_types = known_.binary_types_to_server();

    call.expected.raw = true;

    Fields fields = query_fields();
    fields.push_back({"query_id", query_id_});
    fields.push_back({"wait_end_of_query", "1"});
    if (call.compressed) fields.push_back({"decompress", "1"});
    ask_for_framing(fields, call);
    for (const std::string_view lenience :
         {"input_format_skip_unknown_fields", "input_format_native_allow_types_conversion"}) {
        if (!set_in_session_.contains(lenience)) add_setting(fields, lenience, "0");
    }
    attach_data(fields, call);
    call.head = query_head(fields);
    return call;
}

HttpCall CallMaker::kill() const {
    // Ids are unique only for one user. Old servers cannot tell which user that is.
    const std::string user =
        facts_.info.version_major < 20 ? sql_quoted(config_.credentials.user, '\'') : "currentUser()";
    return own_statement(
        concat("KILL QUERY WHERE query_id = ", sql_quoted(query_id_, '\''), " AND user = ", user, " SYNC"),
        false);
}

HttpCall CallMaker::describe_result() const {
    const std::string sql = without_clause(request_->sql, find_format_clause(request_->sql).text);
    return describe(concat("DESCRIBE TABLE (", before_semicolon(sql), ")"));
}

HttpCall CallMaker::describe(std::string sql) const {
    HttpCall call;
    call.sql = std::move(sql);
    call.repeatable = true;
    Fields fields = query_fields();
    std::erase_if(fields, [](const HttpField &field) { return shapes_results(field.name); });
    // The session or the user's profile may have these too.
    for (const char *setting :
         {"describe_compact_output", "describe_include_subcolumns", "describe_include_virtual_columns"})
        add_setting(fields, setting, "0");
    ask_for_native(fields, call);
    attach_data(fields, call);
    call.head = query_head(fields);
    return call;
}

} // namespace chn
