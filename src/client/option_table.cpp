#include "client/option_table.hpp"

#include "client/url.hpp"

namespace chn {

namespace {

// A member whose type says how it is parsed.
template <auto... Path>
constexpr OptionField plain{
    [](Options &options, std::string_view text) { parse_value(text, member_at<Path...>(options)); },
    [](const Options &options) { return value_text(member_at<Path...>(options)); }};

template <int64_t Least, int64_t Most, auto... Path>
constexpr OptionField ranged{[](Options &options, std::string_view text) {
                                 auto &member = member_at<Path...>(options);
                                 using Value = std::remove_reference_t<decltype(member)>;
                                 member = static_cast<Value>(parse_integer(text, Least, Most));
                             },
                             [](const Options &options) { return value_text(member_at<Path...>(options)); }};

// An enum, with its names in order.
template <const auto &Names, auto... Path>
constexpr OptionField choice{[](Options &options, std::string_view text) {
                                 auto &member = member_at<Path...>(options);
                                 member = static_cast<std::remove_reference_t<decltype(member)>>(
                                     parse_choice(text, Names));
                             },
                             [](const Options &options) {
                                 return std::string(Names[static_cast<size_t>(member_at<Path...>(options))]);
                             }};

template <auto Member>
constexpr OptionField limit = ranged<1, INT64_MAX, &Options::limits, Member>;

constexpr std::string_view protocol_names[] = {"native", "http"};
constexpr std::string_view tls_library_names[] = {"auto", "openssl", "mbedtls"};
constexpr std::string_view host_order_names[] = {"in_order", "round_robin", "random"};
constexpr std::string_view chunking_names[] = {"chunked", "notchunked", "chunked_optional",
                                               "notchunked_optional"};
constexpr std::string_view compression_names[] = {"none", "stored", "lz4", "lz4hc", "zstd"};
constexpr std::string_view arrow_string_names[] = {"utf8", "binary"};
constexpr std::string_view arrow_dynamic_names[] = {"text", "binary"};
constexpr std::string_view arrow_variant_names[] = {"sparse_union", "dense_union", "struct", "text"};
constexpr std::string_view arrow_offset_names[] = {"large", "small"};
constexpr std::string_view arrow_number_names[] = {"typed", "raw"};

void set_compression(Options &options, std::string_view text) {
    const std::optional<CompressionMethod> method = parse_compression(text);
    options.compression = method ? std::optional(Compression{*method}) : std::nullopt;
}

std::string get_compression(const Options &options) {
    const size_t index = options.compression ? static_cast<size_t>(options.compression->method) + 1 : 0;
    return std::string(compression_names[index]);
}

constexpr std::string_view content_encoding_names[] = {"auto", "none", "gzip", "zstd"};
constexpr std::string_view framing_names[] = {"auto", "none", "eventstream", "jsoneachpacketbase64",
                                              "jsoneachpacketstring"};

constexpr OptionField http_path_field{
    [](Options &options, std::string_view text) { options.http.path = parse_path_option(text); },
    [](const Options &options) { return options.http.path; }};

constexpr OptionField http_header_field{[](Options &options, std::string_view text) {
                                            if (trimmed(text).empty()) return options.http.headers.clear();
                                            options.http.headers.push_back(parse_header_option(text));
                                        },
                                        [](const Options &options) {
                                            return options.http.headers.empty()
                                                       ? ""
                                                       : options.http.headers.back().name;
                                        }};

constexpr OptionField http_proxy_field{
    [](Options &options, std::string_view text) {
        options.proxy = trimmed(text).empty() ? std::nullopt : std::optional(parse_proxy_url(text));
    },
    [](const Options &options) { return options.proxy ? options.proxy->host.text() : ""; }};

constexpr bool is_secret = true;

constexpr OptionRow option_rows[] = {
    {"host", plain<&Options::hosts>,
     "Hosts, separated by commas, each with an optional `:port`. An IPv6 address goes in brackets.", "hosts"},
    {"port", plain<&Options::port>,
     "The port of hosts that name none. 0 means 9000, or 9440 with TLS; over HTTP, 8123 or 8443."},
    {"protocol", choice<protocol_names, &Options::protocol>, "`native` or `http`. A URL's scheme sets it."},
    {"secure", plain<&Options::secure>, "Use TLS.", "ssl s"},
    {"database", plain<&Options::database>, "The default database. Empty for the user's own default."},

    {"user", plain<&Options::credentials, &Credentials::user>, "The user to log in as.", "username"},
    {"password", plain<&Options::credentials, &Credentials::password>, "The user's password.", "", is_secret},
    {"jwt", plain<&Options::credentials, &Credentials::jwt>, "A JSON Web Token to log in with.", "",
     is_secret},
    {"cluster", plain<&Options::credentials, &Credentials::cluster>, "The cluster of an inter-server login."},
    {"cluster_secret", plain<&Options::credentials, &Credentials::cluster_secret>,
     "The secret of an inter-server login.", "", is_secret},
    {"ssh_key_file", plain<&Options::ssh, &SshOptions::key_file>,
     "A private SSH key to log in with. One that cannot sign here is looked for in the agent.",
     "ssh-key-file"},
    {"ssh_agent_socket", plain<&Options::ssh, &SshOptions::agent_socket>,
     "The SSH agent's socket. Empty for `$SSH_AUTH_SOCK`."},
    {"ssh_legacy_signature", plain<&Options::ssh, &SshOptions::legacy_signature>,
     "Sign as servers before 25.12 expect."},

    {"tls_verify", plain<&Options::tls, &TlsOptions::verify>, "Verify the server's certificate and name.",
     "verify"},
    {"tls_ca_file", plain<&Options::tls, &TlsOptions::ca_file>,
     "The certificates to trust. Empty for the system's.", "ca_certs"},
    {"tls_server_name", plain<&Options::tls, &TlsOptions::server_name>,
     "The name to send and verify, in place of the host's.", "server_hostname"},
    {"tls_cert_file", plain<&Options::tls, &TlsOptions::cert_file>, "A client certificate.", "certfile"},
    {"tls_key_file", plain<&Options::tls, &TlsOptions::key_file>, "The client certificate's key.", "keyfile"},
    {"tls_key_password", plain<&Options::tls, &TlsOptions::key_password>, "That key's password.", "keypass",
     is_secret},
    {"chn.tls_ca_pem", plain<&Options::tls, &TlsOptions::ca_pem>, "PEM text, in place of `tls_ca_file`."},
    {"chn.tls_cert_pem", plain<&Options::tls, &TlsOptions::cert_pem>,
     "PEM text, in place of `tls_cert_file`. It may hold the key too.", "", is_secret},
    {"chn.tls_key_pem", plain<&Options::tls, &TlsOptions::key_pem>, "PEM text, in place of `tls_key_file`.",
     "", is_secret},
    {"chn.tls_library", choice<tls_library_names, &Options::tls, &TlsOptions::library>,
     "`openssl` or `mbedtls`. `auto` is OpenSSL if the library was built with it."},

    {"http_path", http_path_field, "For HTTP: the path under which a proxy serves ClickHouse."},
    {"http_header", http_header_field,
     "For HTTP: adds a header, given as `Name: value`. Empty text removes them all.", "", is_secret},
    {"http_proxy", http_proxy_field, "For HTTP: a forward proxy, as `http://user:password@host:port`.", "",
     is_secret},
    {"chn.content_encoding", choice<content_encoding_names, &Options::http, &HttpConfig::coding>,
     "For HTTP: `gzip` or `zstd` for results and inserts, or `none`. `auto` encodes results behind a proxy."},
    {"framing", choice<framing_names, &Options::http, &HttpConfig::framing>,
     "For HTTP: `none`, `EventStream`, `JSONEachPacketBase64` or `JSONEachPacketString`. `auto` is "
     "`EventStream` where the server has it."},
    {"session_id", plain<&Options::http, &HttpConfig::session_id>,
     "For HTTP: the server's session. If it is empty, one is made when a statement such as `SET` needs it."},
    {"session_timeout", plain<&Options::http, &HttpConfig::session_timeout>,
     "For HTTP: idle seconds after which the server ends that session."},

    {"client_name", plain<&Options::client_name>, "The client's name in the server's logs.",
     "client_info_product"},
    {"client_hostname", plain<&Options::client_hostname>,
     "The client's host in the server's logs. Empty for this machine's name."},
    {"os_user", plain<&Options::os_user>, "The system user in the server's logs."},
    {"quota_key", plain<&Options::quota_key>, "The key for quotas that are keyed by client."},
    {"max_revision", ranged<oldest_revision.number(), newest_revision.number(), &Options::max_revision>,
     "The highest protocol revision to announce.", "client_revision"},
    {"send_chunking", choice<chunking_names, &Options::send_chunking>,
     "`chunked` or `notchunked`, or either with `_optional` to yield to the server."},
    {"receive_chunking", choice<chunking_names, &Options::receive_chunking>,
     "The same, for what is received."},

    {"connect_timeout", plain<&Options::connect_timeout>,
     "Seconds for a name lookup, and for each TCP connect.", "dial_timeout"},
    {"handshake_timeout_ms", plain<&Options::handshake_timeout>,
     "Milliseconds for the TLS handshake, and for the login. Raise it for a service that has to wake up."},
    {"send_timeout", plain<&Options::send_timeout>, "Seconds for which the server may take no bytes.",
     "write_timeout"},
    {"receive_timeout", plain<&Options::receive_timeout>, "Seconds for which the server may send no bytes.",
     "read_timeout"},
    {"tcp_keep_alive_timeout", plain<&Options::keep_alive>,
     "Idle seconds before the first TCP keepalive probe. 0 for no probes."},
    {"operation_timeout_ms", plain<&Options::operation_timeout>,
     "Milliseconds for a whole operation, from its first call to its end. A query can have its own."},
    {"chn.receive_data_timeout_ms", plain<&Options::data_timeout>,
     "Milliseconds in which a query must give a row, or report that it has read one."},
    {"cancel_timeout_ms", plain<&Options::cancel_timeout>,
     "Milliseconds to wait for the end of a cancelled or dropped query, before closing the connection."},
    {"sync_request_timeout", plain<&Options::ping_timeout>,
     "Seconds for the ping that checks a connection before it is used again."},

    {"chn.idle_connection_timeout", plain<&Options::idle_timeout>,
     "For a listener: seconds for which a client may send no request."},
    {"chn.max_sessions", ranged<1, INT32_MAX, &Options::max_sessions>,
     "For a listener: the most sessions at a time. Clients past that are turned away."},

    {"host_order", choice<host_order_names, &Options::host_order>,
     "`in_order`, `round_robin` or `random`: which host is tried first.", "connection_open_strategy"},
    {"connect_timeout_with_failover_ms", plain<&Options::failover_timeout>,
     "With several hosts, milliseconds for each TCP connect, if that is less than `connect_timeout`."},
    {"connect_timeout_with_failover_secure_ms", plain<&Options::secure_failover_timeout>,
     "The same, with TLS."},
    {"hedged_connection_timeout_ms", plain<&Options::hedge_delay>,
     "Milliseconds after which the next address is tried alongside an attempt that has not finished. 0 for "
     "one at a time."},
    {"host_backoff_ms", plain<&Options::host_backoff>,
     "Milliseconds for which a host that failed is tried last. It doubles with each failure, up to 32 "
     "times."},

    {"pool_size", ranged<1, 1'000'000, &Options::pool_size>, "The most connections in a pool.",
     "max_open_conns"},
    {"pool_wait_timeout", plain<&Options::pool_wait_timeout>, "Seconds to wait for a place in a full pool."},
    {"pool_idle_timeout", plain<&Options::pool_idle_timeout>,
     "Seconds after which an idle connection is not used again."},
    {"pool_max_lifetime", plain<&Options::pool_max_lifetime>,
     "Seconds after its opening at which a connection is not handed out again.", "conn_max_lifetime"},
    {"pool_ping_after_ms", plain<&Options::pool_ping_after>,
     "Idle milliseconds after which a connection is pinged before it is handed out. 0 for always."},

    {"compression",
     {set_compression, get_compression},
     "`none`, `lz4`, `lz4hc`, `zstd`, or `stored` for checksums alone. Replies are then compressed too, by "
     "the server's `network_compression_method`.",
     "compress"},
    {"compression_level", ranged<0, 22, &Options::compression_level>,
     "The level for `lz4hc` or `zstd`. 0 for the method's default.", "compress_level"},
    {"compression_threads", ranged<0, 64, &Options::compression_threads>,
     "Worker threads for compression. 0 to work on the caller's thread."},
    {"revision", ranged<0, newest_revision.number(), &Options::format, &Format::revision>,
     "For files: the revision of the layout. 0 is `FORMAT Native`."},
    {"binary_types", plain<&Options::format, &Format::binary_types>, "For files: types are in binary form."},
    {"empty_dictionaries", plain<&Options::format, &Format::empty_dictionaries>,
     "For files from old servers: an empty LowCardinality column has a dictionary."},
    {"chn.time_zone", plain<&Options::file_time_zone>,
     "For files that are read, and for a listener: the zone of times whose type names none. Empty for UTC."},
    {"write_flattened", plain<&Options::encodings, &Encodings::flattened>,
     "Write Dynamic and JSON flattened."},
    {"write_compact_variants", plain<&Options::encodings, &Encodings::compact_variants>,
     "Write a Variant's discriminators in runs."},
    {"write_sparse", plain<&Options::encodings, &Encodings::sparse>,
     "Write sparse columns where they are smaller."},
    {"write_replicated", plain<&Options::encodings, &Encodings::replicated>,
     "Write replicated columns where they are smaller."},
    {"write_detached", plain<&Options::encodings, &Encodings::detached>,
     "For files: write detached columns."},

    {"arrow_strings", choice<arrow_string_names, &Options::arrow, &arrow::ExportOptions::strings>,
     "Strings in Arrow: `utf8`, where invalid bytes are an error, or `binary`."},
    {"arrow_dynamic", choice<arrow_dynamic_names, &Options::arrow, &arrow::ExportOptions::dynamic>,
     "Dynamic and JSON in Arrow: `text`, or `binary`, which keeps each value's type."},
    {"arrow_variant", choice<arrow_variant_names, &Options::arrow, &arrow::ExportOptions::variant>,
     "Variant in Arrow: `sparse_union`, `dense_union`, `struct` or `text`."},
    {"arrow_numbers", choice<arrow_number_names, &Options::arrow, &arrow::ExportOptions::numbers>,
     "Decimal, DateTime64, Time64 and Enum in Arrow: `typed`, or `raw` as they are stored."},
    {"chn.arrow_offsets", choice<arrow_offset_names, &Options::arrow, &arrow::ExportOptions::offsets>,
     "Strings and lists in Arrow: `large`, whose offsets are shared, or `small`, with 32-bit ones."},
    {"arrow_lossless", plain<&Options::arrow, &arrow::ExportOptions::lossless>,
     "Export to Arrow in forms that insert back equal, whatever the other Arrow options say."},

    {"max_block_rows", limit<&Limits::max_block_rows>, "The most rows in a block that is read."},
    {"max_block_columns", limit<&Limits::max_block_columns>, "The most columns in a block that is read."},
    {"max_block_bytes", limit<&Limits::max_block_bytes>, "The most bytes in a block, once decoded."},
    {"max_string_bytes", limit<&Limits::max_string_bytes>, "The longest string that is read."},
    {"max_frame_bytes", limit<&Limits::max_frame_bytes>,
     "The largest compression frame or HTTP framing packet that is read."},
    {"max_type_bytes", limit<&Limits::max_type_bytes>, "The longest type name."},
    {"max_type_depth", ranged<1, highest_max_type_depth, &Options::limits, &Limits::max_type_depth>,
     "The deepest nesting of types."},
    {"max_free_bytes", plain<&Options::max_free_bytes>,
     "The most memory that is kept for reuse while blocks stream."},
};

void add_hosts(Options &options, std::string_view text) {
    for (Host &host : parse_hosts(text)) options.hosts.push_back(std::move(host));
}

void set_both_timeouts(Options &options, std::string_view text) {
    parse_value(text, options.send_timeout);
    options.receive_timeout = options.send_timeout;
}

// A switch, or "idle,interval,probes".
void set_keep_alive(Options &options, std::string_view text) {
    const size_t comma = text.find(',');
    if (comma != std::string_view::npos) {
        parse_value(text.substr(0, comma), options.keep_alive);
    } else {
        options.keep_alive = parse_switch(text) ? Options().keep_alive : Seconds{0};
    }
}

void set_skip_verify(Options &options, std::string_view text) {
    options.tls.verify = !parse_switch(text);
}

void set_round_robin(Options &options, std::string_view text) {
    options.host_order = parse_switch(text) ? HostOrder::round_robin : HostOrder::in_order;
}

void ignore_option(Options & /*options*/, std::string_view /*text*/) {}

constexpr ForeignOption foreign_rows[] = {
    {"alt_hosts", add_hosts},
    {"send_receive_timeout", set_both_timeouts},
    {"tcp_keepalive", set_keep_alive},
    {"skip_verify", set_skip_verify},
    {"accept-invalid-certificate", set_skip_verify},
    {"round_robin", set_round_robin},
    // These tune the insides of other clients.
    {"block_buffer_size", ignore_option},
    {"compress_block_size", ignore_option},
    {"debug", ignore_option},
    {"max_compression_buffer", ignore_option},
    {"max_idle_conns", ignore_option},
    {"settings_is_important", ignore_option},
    {"use_numpy", ignore_option},
};

} // namespace

std::optional<CompressionMethod> parse_compression(std::string_view text) {
    std::string word = lower_case(trimmed(text));
    if (word == "true" || word == "1" || word == "yes" || word == "on") word = "lz4";
    if (word == "false" || word == "0" || word == "no" || word == "off") word = "none";
    const size_t index = parse_choice(word, compression_names);
    return index == 0 ? std::nullopt : std::optional(static_cast<CompressionMethod>(index - 1));
}

std::span<const OptionRow> option_table() {
    return option_rows;
}

std::span<const ForeignOption> foreign_options() {
    return foreign_rows;
}

} // namespace chn
