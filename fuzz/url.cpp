// Any text as a URL. It is refused as a bad option, or else each option's value can be set again, unchanged.

#include "client/url.hpp"
#include "client/option_table.hpp"

#include <cstdlib>

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    using namespace chn;
    Options options;
    try {
        options = parse_url(as_text({data, size}));
    } catch (const Error &error) {
        if (error.status != CHN_ERR_OPTION) std::abort();
        return 0;
    }
    for (const Host &host : options.endpoints()) {
        if (host.name.empty() || host.port == 0) std::abort();
    }
    Options copy;
    for (const OptionRow &row : option_table()) {
        if (row.secret) continue; // what comes back is a mask
        const std::string value = options.get(row.name);
        copy.set(row.name, value);
        if (copy.get(row.name) != value) std::abort();
    }
    return 0;
}
