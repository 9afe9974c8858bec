#include "tcp/packets/settings.hpp"

#include "tcp/packets/fields.hpp"

#include <algorithm>

namespace chn {
namespace {

bool needs_backslash(char letter) {
    return letter == '\\' || letter == '\'';
}

void write_quoted(Output &out, std::string_view text) {
    const auto escapes = static_cast<size_t>(std::count_if(text.begin(), text.end(), needs_backslash));
    const size_t size = text.size() + escapes + 2;
    out.varuint(size);
    uint8_t *to = out.reserve(size);
    *to++ = '\'';
    for (const char letter : text) {
        if (needs_backslash(letter)) *to++ = '\\';
        *to++ = static_cast<uint8_t>(letter);
    }
    *to = '\'';
    out.advance(size);
}

char unescaped_letter(char letter) {
    constexpr std::string_view letters = "0abefnrtv";
    constexpr std::string_view meanings{"\0\a\b\x1B\f\n\r\t\v", letters.size()};
    const size_t place = letters.find(letter);
    return place == std::string_view::npos ? letter : meanings[place];
}

bool is_quoted(std::string_view dump) {
    return dump.size() >= 2 && dump.front() == '\'' && dump.back() == '\'';
}

std::string unquoted(const std::string &dump) {
    std::string text;
    for (size_t i = 1; i + 1 < dump.size(); i++)
        text += dump[i] == '\\' ? unescaped_letter(dump[++i]) : dump[i];
    return text;
}

} // namespace

void write_setting(Output &out, const Setting &setting) {
    out.string(setting.name);
    out.varuint(setting.flags);
    if ((setting.flags & Setting::custom) != 0 && !setting.is_tagged) {
        write_quoted(out, setting.value);
    } else {
        out.string(setting.value);
    }
}

void write_parameter(Output &out, const Parameter &parameter) {
    out.string(parameter.name);
    out.varuint(Setting::custom);
    write_quoted(out, parameter.text);
}

void write_settings(Output &out, const std::vector<Setting> &settings) {
    for (const Setting &setting : settings) write_setting(out, setting);
    end_settings(out);
}

Task<> read_settings(Input &in, std::vector<Setting> &settings) {
    uint64_t left = max_text_bytes;
    for (;;) {
        Setting setting;
        setting.name = co_await read_list_field(in, "a setting's name", left);
        if (setting.name.empty()) co_return;
        setting.flags = co_await in.varuint();
        setting.value = co_await read_list_field(in, "a setting's value", left);
        if ((setting.flags & Setting::custom) != 0) {
            setting.is_tagged = !is_quoted(setting.value);
            if (!setting.is_tagged) setting.value = unquoted(setting.value);
        }
        settings.push_back(std::move(setting));
        check_field("the list of settings", settings.size(), max_list_entries);
    }
}

} // namespace chn
