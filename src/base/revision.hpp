#pragma once

#include <cstdint>

namespace chn {

// The revision at which each feature of the protocol or the format begins.
enum class Gate : uint32_t {
    block_info = 1,
    client_info = 54032,
    server_time_zone = 54058,
    quota_key_in_client_info = 54060,
    tables_status = 54226,
    time_zone_in_datetime = 54337,
    server_display_name = 54372,
    version_patch = 54401,
    low_cardinality = 54405,
    server_logs = 54406,
    column_defaults = 54410,
    written_in_progress = 54420,
    settings_as_strings = 54429,
    scalars = 54429,
    interserver_secret = 54441,
    open_telemetry = 54442,
    forwarded_for_in_client_info = 54443,
    referer_in_client_info = 54447,
    distributed_depth = 54448,
    initial_query_start_time = 54449,
    profile_events = 54451,
    aggregate_function_versions = 54452,
    parallel_replicas = 54453,
    serialization_kinds = 54454,
    profile_events_in_insert = 54456,
    addendum = 54458,
    parameters = 54459,
    elapsed_in_progress = 54460,
    password_rules = 54461,
    interserver_nonce = 54462,
    total_bytes_in_progress = 54463,
    time_zone_updates = 54464,
    sparse = 54465,
    ssh_authentication = 54466,
    table_read_only_check = 54467,
    system_keywords_table = 54468,
    rows_before_aggregation = 54469,
    chunked_packets = 54470,
    versioned_parallel_replicas = 54471,
    external_roles = 54472,
    dynamic_and_json_v2 = 54473,
    server_settings = 54474,
    script_position = 54475,
    jwt_in_interserver = 54476,
    query_plan_serialization = 54477,
    detached = 54478,
    versioned_cluster_function = 54479,
    out_of_order_buckets = 54480,
    compressed_logs_and_columns = 54481,
    replicated = 54482,
    sparse_nullable = 54483,
    progress_in_async_insert = 54484,
    client_agent = 54485,
    internal_query_flag = 54486,
    signed_tables_status = 54487,
    current_roles = 54488,
    aggregation_method_selection = 54489,
    http_handler_in_client_info = 54490,
    quantile_deterministic_skip_degree = 54491,
    string_offsets = 54492,
    uniq_state_version_1 = 54493,
    merge_state_version = 54494,
    insert_returning = 54495,
};

class Revision {
public:
    constexpr Revision() = default;
    constexpr explicit Revision(uint64_t number) : number_(number) {}
    constexpr explicit Revision(Gate gate) : number_(static_cast<uint64_t>(gate)) {}

    constexpr bool has(Gate gate) const { return number_ >= static_cast<uint64_t>(gate); }
    constexpr uint64_t number() const { return number_; }

private:
    uint64_t number_ = 0;
};

inline constexpr Revision oldest_revision{Gate::client_info};

// The highest revision whose encodings are all handled, and confirmed by a real server.
inline constexpr Revision newest_revision{Gate::insert_returning};

} // namespace chn
