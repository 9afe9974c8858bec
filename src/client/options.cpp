#include "client/option_table.hpp"

#include <algorithm>

namespace chn {

namespace {

constexpr std::string_view setting_prefix = "setting.";
constexpr std::string_view custom_prefix = "custom.";
constexpr std::string_view optional_prefix = "optional.";
constexpr size_t most_settings = 10'000;

const OptionRow *find_option(std::string_view name) {
    for (const OptionRow &row : option_table()) {
        if (name == row.name || std::ranges::count(split(row.aliases, ' '), name) != 0) return &row;
    }
    return nullptr;
}

const ForeignOption *find_foreign_option(std::string_view name) {
    const auto found = std::ranges::find(foreign_options(), name, &ForeignOption::name);
    return found == foreign_options().end() ? nullptr : &*found;
}

bool has_setting_prefix(std::string_view name) {
    return name.starts_with(setting_prefix) || name.starts_with(custom_prefix) ||
           name.starts_with(optional_prefix);
}

std::string_view after_prefix(std::string_view name) {
    return name.substr(name.find('.') + 1);
}

[[noreturn]] void fail_unknown_option(std::string_view name) {
    fail(CHN_ERR_OPTION, "there is no option ", in_quotes(name),
         "; a server setting is written setting.NAME");
}

} // namespace

void put_setting(std::vector<Setting> &settings, Setting setting) {
    const auto found = std::ranges::find(settings, setting.name, &Setting::name);
    if (found != settings.end()) {
        *found = std::move(setting);
        return;
    }
    if (settings.size() == most_settings) fail(CHN_ERR_OPTION, "more than ", most_settings, " settings");
    settings.push_back(std::move(setting));
}

bool set_prefixed_setting(std::vector<Setting> &settings, std::string_view name, std::string_view value) {
    if (!has_setting_prefix(name)) return false;
    // On the wire, an empty name ends the list.
    if (after_prefix(name).empty()) fail(CHN_ERR_OPTION, "a setting has no name");
    const uint64_t flags = (name.starts_with(optional_prefix) ? 0 : Setting::important) |
                           (name.starts_with(custom_prefix) ? Setting::custom : 0);
    put_setting(settings, {std::string(after_prefix(name)), std::string(value), flags});
    return true;
}

bool is_option_name(std::string_view name) {
    return has_setting_prefix(name) || find_option(name) != nullptr || find_foreign_option(name) != nullptr;
}

void Options::set(std::string_view name, std::string_view value) {
    if (set_prefixed_setting(settings, name, value)) return;
    const OptionRow *row = find_option(name);
    const ForeignOption *foreign = find_foreign_option(name);
    if (row == nullptr && foreign == nullptr) fail_unknown_option(name);

    naming_option(name, [&] {
        // File names and the like would be cut short there.
        if (value.find('\0') != std::string_view::npos && (row == nullptr || !row->secret)) {
            fail(CHN_ERR_OPTION, "cannot hold a NUL byte");
        }
        (row != nullptr ? row->field.set : foreign->set)(*this, value);
    });
    if (compression) {
        compression->level = compression_level;
        compression->threads = compression_threads;
    }
}

std::string Options::get(std::string_view name) const {
    if (has_setting_prefix(name)) {
        const auto found = std::ranges::find(settings, after_prefix(name), &Setting::name);
        if (found == settings.end()) fail(CHN_ERR_OPTION, in_quotes(name), " has not been set");
        return found->value;
    }
    const OptionRow *row = find_option(name);
    if (row == nullptr) fail_unknown_option(name);
    const std::string value = row->field.get(*this);
    return row->secret && !value.empty() ? "********" : value;
}

std::vector<Host> Options::endpoints() const {
    const uint16_t native_port = secure ? 9440 : 9000;
    const uint16_t http_port = secure ? 8443 : 8123;
    const uint16_t usual_port = protocol == ProtocolChoice::native ? native_port : http_port;
    std::vector<Host> complete = hosts;
    for (Host &host : complete) {
        if (host.port == 0) host.port = port != 0 ? port : usual_port;
    }
    return complete;
}

const std::vector<OptionDescription> &describe_options() {
    static const std::vector<OptionDescription> descriptions = [] {
        const Options defaults;
        std::vector<OptionDescription> list;
        for (const OptionRow &row : option_table()) {
            std::string aliases;
            for (const std::string_view alias : split(row.aliases, ' ')) {
                aliases += concat(aliases.empty() ? " Also spelt `" : " or `", alias, '`');
            }
            list.push_back(
                {row.name, row.field.get(defaults),
                 concat(row.help, row.secret ? " Secret." : "", aliases, aliases.empty() ? "" : ".")});
        }
        return list;
    }();
    return descriptions;
}

SessionConfig wire_config(const Options &options) {
    SessionConfig config;
    config.max_revision = options.max_revision;
    config.send_chunking = options.send_chunking;
    config.receive_chunking = options.receive_chunking;
    config.compression = options.compression;
    config.encodings = options.encodings;
    config.limits = options.limits;
    config.trace = options.trace;
    return config;
}

} // namespace chn
