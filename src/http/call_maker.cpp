#include "http/call_maker.hpp"

#include "http/ascii.hpp"
#include "http/form.hpp"
#include "http/request_head.hpp"
#include "session/table_description.hpp"
#include "sql/settings.hpp"
#include "types/literals.hpp"

#include <charconv>

namespace chn {
namespace {

// The server would read these, in any case, as part of the request, and not as settings.
constexpr std::string_view reserved_fields[] = {
    "client_protocol_version", "close_session", "compress",        "database", "decompress",
    "default_format",          "password",      "query",           "query_id", "quota_key",
    "session_check",           "session_id",    "session_timeout", "user",
};

bool has_field(const std::vector<HttpField> &fields, std::string_view name) {
    return std::ranges::any_of(fields,
                               [&](const HttpField &field) { return ascii::same_letters(field.name, name); });
}

void put_field(std::vector<HttpField> &fields, const std::string &name, std::string value) {
    std::erase_if(fields, [&](const HttpField &field) { return field.name == name; });
    fields.push_back({name, std::move(value)});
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

void check_request(const Request &request) {
    refuse_over_http(!request.scalars.empty(), "scalars");
    refuse_over_http(request.stage != Request().stage, "a query stage");
    refuse_over_http(request.query_kind != Request().query_kind, "a secondary query");
    refuse_over_http(!request.external_roles.empty() || request.current_roles, "forwarded roles");
    refuse_over_http(request.replica.asks_for_tasks || !request.ignored_parts.empty(), "a parallel read");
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
}

bool can_stop_logging(std::string_view setting, std::string_view value) {
    if (setting == "log_queries") return value != "1" && !is_keyword(value, "TRUE");
    return setting == "log_queries_probability" || setting.starts_with("log_queries_min_") ||
           setting == "profile";
}

// These change how values are written as text.
bool changes_text(std::string_view setting) {
    return setting.starts_with("format_") || setting.starts_with("bool_") ||
           setting.ends_with("_output_format") ||
           (setting.starts_with("output_format_") && !setting.starts_with("output_format_native_") &&
            !setting.starts_with("output_format_json_") && !setting.starts_with("output_format_pretty_"));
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
    if (http_.coding == ContentCoding::automatic) append_header(call.head, "Accept-Encoding", "lz4, gzip");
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

HttpCall CallMaker::redirected(HttpCall call, std::string path) {
    const size_t old_size = request_target(http_).size();
    http_.path = std::move(path);
    call.head.replace(0, old_size, request_target(http_));
    return call;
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
    settings_ = changed_settings();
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

// From the weakest source to the strongest.
std::map<std::string, std::string, std::less<>> CallMaker::changed_settings() const {
    std::map<std::string, std::string, std::less<>> settings;
    for (const Setting &setting : facts_.info.settings) settings[setting.name] = setting.value;
    for (const auto &[name, value] : set_in_session_) settings[name] = value;
    for (const Setting &setting : request_->settings) settings[setting.name] = setting.value;
    for (const SqlSetting &setting : find_settings(request_->sql).settings) {
        settings[setting.name] = setting.value;
        if (setting.is_default) settings.erase(setting.name);
    }
    return settings;
}

ExtraRows CallMaker::extra_rows() const {
    const bool returns_rows = has_returning_clause(request_->sql);
    const bool gives_raw_bytes = !request_->raw_format.empty() && !request_->is_insert;
    if (gives_raw_bytes || (!returns_rows && (kind_ != StatementKind::select ||
                                              find_format_clause(request_->sql).discards_rows)))
        return {};
    const auto extremes = settings_.find("extremes");
    return {has_keywords(returns_rows ? returning_query(request_->sql) : request_->sql, "WITH", "TOTALS"),
            extremes != settings_.end() && is_switched_on(extremes->second)};
}

bool CallMaker::can_answer_in_text(const Block &header) const {
    const bool has_own_text = std::ranges::any_of(settings_, [](const auto &setting) {
        return setting.first != "framing_output_format" && changes_text(setting.first);
    });
    return !has_own_text &&
           text_tells_all(header, request_->sql, facts_.changeable.contains("date_time_output_format"));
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

// Adds what every request for the query has, and writes its head.
void CallMaker::complete(Fields &fields, HttpCall &call) const {
    const auto limit = facts_.changeable.find("max_query_size");
    if (request_->has_inlined_values && limit != facts_.changeable.end()) {
        size_t longest = 0;
        const std::string &text =
            (settings_.contains(limit->first) ? settings_ : facts_.changeable).at(limit->first);
        std::from_chars(text.data(), text.data() + text.size(), longest);
        // Values do not count towards it over the native protocol.
        if (longest != 0 && call.sql.size() >= longest / 2)
            put_field(fields, limit->first, concat(longest + call.sql.size()));
    }
    const ContentCoding coding = answer_coding();
    if (coding != ContentCoding::none) add_setting(fields, "enable_http_compression", "1");
    call.format.binary_types =
        call.takes_rows ? known_.binary_types_to_server() : known_.binary_types_in_externals();
    attach_form(*request_, config_, fields, call);

    call.head = head(fields);
    if (coding != ContentCoding::none) append_header(call.head, "Accept-Encoding", coding_name(coding));
    if (const std::optional<TraceContext> &trace = request_->trace) {
        append_header(call.head, "traceparent",
                      concat("00-", hex_of(trace->trace_id), '-', hex_of(trace->span_id), '-',
                             hex_of({&trace->flags, 1})));
        if (!trace->state.empty()) append_header(call.head, "tracestate", trace->state);
    }
}

ContentCoding CallMaker::answer_coding() const {
    if (http_.coding != ContentCoding::automatic) return http_.coding;
    const auto chosen = settings_.find("enable_http_compression");
    const bool is_off = chosen != settings_.end() && !is_switched_on(chosen->second);
    if (!facts_.is_behind_proxy || !facts_.encodes_answers || is_off) return ContentCoding::none;
    const ContentCoding cheapest = end_mark_coding(facts_.info);
    const bool wants_zstd = compression() && compression()->method == CompressionMethod::zstd;
    return wants_zstd && cheapest == ContentCoding::lz4 ? ContentCoding::zstd : cheapest;
}

// Unless the caller chose, or the server would refuse it.
void CallMaker::add_setting(Fields &fields, std::string_view name, std::string_view value) const {
    if (!facts_.changeable.contains(name) || has_field(fields, name)) return;
    fields.push_back({std::string(name), std::string(value)});
}

// The layout would also be that of any Native file that the statement writes, so only reads ask for one.
void CallMaker::ask_for_native(Fields &fields, HttpCall &call, bool only_reads) const {
    const Revision layout = only_reads ? facts_.info.negotiated : Revision();
    fields.push_back({"default_format", "Native"});
    if (layout.number() != 0) fields.push_back({"client_protocol_version", concat(layout.number())});
    call.expected.format = {layout, known_.binary_types_from_server(), facts_.info.has_empty_dictionaries()};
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
    call.expected.maybe_unlogged = std::ranges::any_of(
        settings_, [](const auto &set) { return can_stop_logging(set.first, set.second); });
}

void CallMaker::ask_for_exact_text(Fields &fields, const Block &header) const {
    if (needs_iso_times(header, request_->sql)) add_setting(fields, "date_time_output_format", "iso");
}

HttpCall CallMaker::query() const {
    return query_in(request_->raw_format, query_fields());
}

HttpCall CallMaker::query_in_text(const Block &header) const {
    Fields fields = query_fields();
    ask_for_exact_text(fields, header);
    return query_in("TabSeparated", std::move(fields));
}

// An empty format is for blocks.
HttpCall CallMaker::query_in(const std::string &raw_format, Fields fields) const {
    HttpCall call;
    fields.push_back({"query_id", query_id_});
    call.expected.raw = !raw_format.empty();
    if (call.expected.raw) {
        fields.push_back({"default_format", raw_format});
    } else {
        ask_for_native(fields, call, kind_ == StatementKind::select || kind_ == StatementKind::other_read);
    }
    ask_for_framing(fields, call);
    add_setting(fields, "http_write_exception_in_output_format", "0");

    // Nothing would tell an old server's late exception from raw output. And a proxy stops sending a request
    // once its response has begun.
    const bool uploads_rows = kind_ == StatementKind::insert && has_inline_rows(request_->sql);
    // With no end mark of any kind, the count of rows in the head of a buffered response must do.
    call.expected.is_counted = http_.coding == ContentCoding::automatic && facts_.is_behind_proxy &&
                               answer_coding() == ContentCoding::none && kind_ == StatementKind::select &&
                               !find_format_clause(request_->sql).discards_rows;
    if ((call.expected.raw && !facts_.marks_exceptions) || uploads_rows || call.expected.is_counted)
        fields.push_back({"wait_end_of_query", "1"});

    // Under compress=1, old servers lose a small result, and with a coding too 26.7 loses an error's text.
    if (facts_.info.version_major >= 20 && answer_coding() == ContentCoding::none)
        call.expected.compression = compression();
    if (call.expected.compression) {
        fields.push_back({"compress", "1"});
        std::vector<Setting> settings;
        known_.ask_for_compression(*call.expected.compression, settings);
        for (const Setting &setting : settings) add_setting(fields, setting.name, setting.value);
    }
    const FormatClause format =
        kind_ == StatementKind::insert ? FormatClause() : find_format_clause(request_->sql);
    call.sql = format.discards_rows ? request_->sql : without_clause(request_->sql, format.text);
    complete(fields, call);
    return call;
}

HttpCall CallMaker::insert(const InsertClauses &insert, const Block *text_header) const {
    HttpCall call;
    call.sql =
        concat(insert.head, "FORMAT ", request_->raw_format.empty() ? "Native" : request_->raw_format, '\n');
    call.takes_rows = true;
    call.repeatable = true; // until it has rows
    call.compression = compression();
    call.takes_raw_rows = !request_->raw_format.empty();
    call.coding = http_.coding == ContentCoding::automatic ? ContentCoding::none : http_.coding;
    call.expected.raw = text_header != nullptr || !has_returning_clause(request_->sql);

    Fields fields = query_fields();
    fields.push_back({"query_id", query_id_});
    // A proxy stops sending a request once its response has begun, so returned rows wait on the server.
    fields.push_back({"wait_end_of_query", "1"});
    if (!call.expected.raw) ask_for_native(fields, call, false);
    if (text_header != nullptr) {
        ask_for_exact_text(fields, *text_header);
        fields.push_back({"default_format", "TabSeparated"});
    }
    if (call.compression) fields.push_back({"decompress", "1"});
    ask_for_framing(fields, call);
    for (const std::string_view lenience :
         {"input_format_skip_unknown_fields", "input_format_native_allow_types_conversion"}) {
        if (!set_in_session_.contains(lenience)) add_setting(fields, lenience, "0");
    }
    complete(fields, call);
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
    const std::string sql = kind_ == StatementKind::insert
                                ? returning_query(request_->sql)
                                : without_clause(request_->sql, find_format_clause(request_->sql).text);
    return describe(concat("DESCRIBE TABLE (", before_semicolon(sql), ")"));
}

HttpCall CallMaker::repeat_for_header() const {
    HttpCall call;
    call.sql = without_clause(request_->sql, find_format_clause(request_->sql).text);
    call.expected.raw = true;
    Fields fields = query_fields();
    fields.push_back({"default_format", "TabSeparatedWithNamesAndTypes"});
    complete(fields, call);
    return call;
}

HttpCall CallMaker::describe(std::string sql) const {
    HttpCall call;
    call.sql = std::move(sql);
    call.repeatable = true;
    Fields fields = query_fields();
    std::erase_if(fields, [](const HttpField &field) { return shapes_results(field.name); });
    // The session or the user's profile may have these too.
    for (const char *setting : {"describe_compact_output", "describe_include_subcolumns",
                                "describe_include_virtual_columns", "max_result_rows"})
        add_setting(fields, setting, "0");
    ask_for_native(fields, call, true);
    complete(fields, call);
    return call;
}

} // namespace chn
