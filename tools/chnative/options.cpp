#include "options.hpp"

namespace cli {

Options make_options(const Arguments &arguments) {
    auto options = make<Options>(chn_options_new, arguments.url ? arguments.url->c_str() : nullptr);
    for (const auto &[name, value] : arguments.options) set_option(options, name, value);
    return options;
}

Options make_file_options(const Arguments &arguments) {
    Options options = make_options(arguments);
    if (arguments.revision != "0") set_option(options, "revision", arguments.revision);
    const bool has_method = get_option(options, "compression") != "none";
    if (arguments.compressed != has_method)
        set_option(options, "compression", arguments.compressed ? "lz4" : "none");
    return options;
}

void set_option(const Options &options, const std::string &name, std::string_view value) {
    call(chn_options_set, options.get(), name.c_str(), value.data(), value.size());
}

std::optional<std::string> get_option(const Options &options, const std::string &name) {
    const char *value = nullptr;
    size_t size = 0;
    if (chn_options_get(options.get(), name.c_str(), &value, &size, nullptr) != CHN_OK) return std::nullopt;
    return std::string(value, size);
}

} // namespace cli
