#include "tcp/packets/binary_settings.hpp"

#include "base/error.hpp"
#include "sql/tokens.hpp"
#include "tcp/packets/fields.hpp"
#include "tcp/packets/setting_types.hpp"

#include <charconv>

namespace chn {
namespace {

SettingType known_setting_type(std::string_view name, Revision server) {
    const std::optional<SettingType> type = binary_setting_type(name, server);
    if (!type) {
        fail(CHN_ERR_UNSUPPORTED, "the setting ", in_quotes(name), " cannot be sent: before revision ",
             Revision(Gate::settings_as_strings).number(),
             " a value is encoded by its setting's type, and this one's is not known. If the name is right, "
             "use SET or a SETTINGS clause");
    }
    return *type;
}

template <class Number>
Number setting_number(const Setting &setting, std::string_view expected) {
    Number number = 0;
    const char *end = setting.value.data() + setting.value.size();
    const auto [stop, problem] = std::from_chars(setting.value.data(), end, number);
    if (problem != std::errc() || stop != end) {
        fail(CHN_ERR_OPTION, "the setting ", in_quotes(setting.name), " takes ", expected, ", not ",
             in_quotes(setting.value));
    }
    return number;
}

// The VarUInt that stands for the value, unless the type is sent as text.
std::optional<uint64_t> setting_varuint(const Setting &setting, Revision server) {
    switch (known_setting_type(setting.name, server)) {
    case SettingType::text: return std::nullopt;
    case SettingType::signed_number: {
        const auto number = setting_number<int64_t>(setting, "a whole number");
        return (static_cast<uint64_t>(number) << 1) ^ static_cast<uint64_t>(number >> 63);
    }
    case SettingType::unsigned_number: break;
    }
    if (is_keyword(setting.value, "TRUE")) return 1;
    if (is_keyword(setting.value, "FALSE")) return 0;
    if (setting.name == "max_threads" && is_keyword(setting.value, "AUTO")) return 0;
    return setting_number<uint64_t>(setting, "a whole number from 0 up");
}

} // namespace

void check_binary_setting(const Setting &setting, Revision server) {
    setting_varuint(setting, server);
}

void write_binary_setting(Output &out, const Setting &setting, Revision server) {
    const std::optional<uint64_t> number = setting_varuint(setting, server);
    out.string(setting.name);
    if (number) {
        out.varuint(*number);
    } else {
        out.string(setting.value);
    }
}

Task<> read_binary_settings(Input &in, std::vector<Setting> &settings, Revision server) {
    uint64_t left = max_text_bytes;
    for (;;) {
        Setting setting;
        setting.name = co_await read_list_field(in, "a setting's name", left);
        if (setting.name.empty()) co_return;
        const SettingType type = known_setting_type(setting.name, server);
        if (type == SettingType::text) {
            setting.value = co_await read_list_field(in, "a setting's value", left);
        } else {
            const uint64_t number = co_await in.varuint();
            const auto unzigzagged = static_cast<int64_t>((number >> 1) ^ (0 - (number & 1)));
            setting.value = type == SettingType::signed_number ? concat(unzigzagged) : concat(number);
        }
        settings.push_back(std::move(setting));
        check_field("the list of settings", settings.size(), max_list_entries);
    }
}

} // namespace chn
