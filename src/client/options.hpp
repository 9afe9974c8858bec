#pragma once

#include "arrow/options.hpp"
#include "auth/ssh_signer.hpp"
#include "client/option_values.hpp"
#include "http/config.hpp"
#include "os/host.hpp"
#include "session/config.hpp"
#include "tls/tls.hpp"

namespace chn {

enum class ProtocolChoice : uint8_t { native, http };
enum class HostOrder : uint8_t { in_order, round_robin, random };

struct HttpProxy {
    Host host;
    std::string authorization; // the header's value; empty for no login
};

// Everything that can be set by name. The initialisers are the defaults, and option_table.cpp has the names.
struct Options {
    std::vector<Host> hosts{{"localhost", 0}};
    uint16_t port = 0; // for hosts that name none; 0 to follow the protocol
    ProtocolChoice protocol = ProtocolChoice::native;
    bool secure = false;
    std::string database;
    std::vector<Setting> settings;

    Credentials credentials;
    SshOptions ssh;
    TlsOptions tls;
    HttpConfig http; // but for what depends on the host
    std::optional<HttpProxy> proxy;

    std::string client_name = "libchnative";
    std::string client_hostname;
    std::string os_user;
    std::string quota_key;
    Revision max_revision = newest_revision;
    Chunking send_chunking = Chunking::notchunked_optional;
    Chunking receive_chunking = Chunking::notchunked_optional;

    Seconds connect_timeout{10'000};
    Milliseconds handshake_timeout{10'000};
    Seconds send_timeout{300'000};
    Seconds receive_timeout{300'000};
    Seconds keep_alive{290'000};
    Milliseconds operation_timeout{0};
    Milliseconds data_timeout{0};
    Milliseconds cancel_timeout{5'000};
    Seconds ping_timeout{5'000};

    // For a listener
    Seconds idle_timeout{3'600'000};
    uint64_t max_sessions = 4096;

    HostOrder host_order = HostOrder::in_order;
    Milliseconds failover_timeout{1'000};
    Milliseconds secure_failover_timeout{1'000};
    Milliseconds hedge_delay{50};
    Milliseconds host_backoff{1'000};

    uint64_t pool_size = 16;
    Seconds pool_wait_timeout{30'000};
    Seconds pool_idle_timeout{600'000};
    Seconds pool_max_lifetime{3'600'000};
    Milliseconds pool_ping_after{1'000};

    std::optional<Compression> compression; // with the two members below in it
    int compression_level = 0;
    unsigned compression_threads = 0;
    Format format;
    std::string file_time_zone;
    Encodings encodings;
    Limits limits;
    size_t max_free_bytes = Memory::default_bound;
    arrow::ExportOptions arrow;

    // These have calls of their own, and no names.
    Allocator allocator;
    Trace trace;

    // `name` is an option, another spelling of one, or a setting with its prefix. A failure changes nothing.
    void set(std::string_view name, std::string_view value);
    // Secrets are masked.
    std::string get(std::string_view name) const;

    // The hosts, each with its port.
    std::vector<Host> endpoints() const;
};

// What a client and a listener both take from their options.
SessionConfig wire_config(const Options &options);

// The value of the option `compression`.
std::optional<CompressionMethod> parse_compression(std::string_view text);

// Whether Options::set knows the name.
bool is_option_name(std::string_view name);

// If `name` is `setting.NAME`, `custom.NAME` or `optional.NAME`, puts that setting in the list and returns
// true.
bool set_prefixed_setting(std::vector<Setting> &settings, std::string_view name, std::string_view value);

// Adds a setting, or replaces the one of the same name.
void put_setting(std::vector<Setting> &settings, Setting setting);

} // namespace chn
