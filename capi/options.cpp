#include "client/option_table.hpp"
#include "client/url.hpp"
#include "guard.hpp"
#include "options_handle.hpp"

#include <chnative/options.h>

using namespace chn;
using namespace chn::capi;

chn_status chn_options_new(const char *url, chn_options **options, chn_error **error) {
    return guard(error, [&] {
        chn_options *&made = output(options, "options");
        made = new chn_options{url == nullptr ? Options() : parse_url(url)};
    });
}

chn_status chn_options_set(chn_options *options, const char *name, const char *value, size_t size,
                           chn_error **error) {
    return guard(error, [&] {
        required(options, "options")
            .options.set(text_argument(name, CHN_CSTR, "name"), text_argument(value, size, "value"));
        options->client_context.reset();
    });
}

chn_status chn_options_get(chn_options *options, const char *name, const char **value, size_t *size,
                           chn_error **error) {
    return guard(error, [&] {
        output(value, "value") = text_result(nullptr, size);
        chn_options &handle = required(options, "options");
        handle.shown = handle.options.get(text_argument(name, CHN_CSTR, "name"));
        *value = text_result(&handle.shown, size);
    });
}

const char *chn_options_describe(size_t index, const char **default_value, const char **help) {
    const OptionDescription *entry =
        guard_value([&] { return index < describe_options().size() ? &describe_options()[index] : nullptr; });
    if (default_value != nullptr) *default_value = entry != nullptr ? entry->default_value.c_str() : nullptr;
    if (help != nullptr) *help = entry != nullptr ? entry->help.c_str() : nullptr;
    return entry != nullptr ? entry->name : nullptr;
}

chn_status chn_options_set_signer(chn_options *options, const char *public_key, chn_sign_fn sign,
                                  chn_release_fn release, void *context, chn_error **error) {
    return guard(error, [&] {
        std::shared_ptr<void> owner = own_context(context, release);
        SshOptions &ssh = required(options, "options").options.ssh;
        required(sign, "sign");
        ssh.public_key = text_argument(public_key, CHN_CSTR, "public_key");
        ssh.sign = sign;
        ssh.sign_context = std::move(owner);
        options->client_context.reset();
    });
}

chn_status chn_options_set_trace(chn_options *options, chn_trace_fn trace, chn_release_fn release,
                                 void *context, chn_error **error) {
    return guard(error, [&] {
        std::shared_ptr<void> owner = own_context(context, release);
        required(options, "options").options.trace = {trace, std::move(owner)};
        options->client_context.reset();
    });
}

chn_status chn_options_set_allocator(chn_options *options, chn_allocate_fn allocate,
                                     chn_deallocate_fn deallocate, chn_release_fn release, void *context,
                                     chn_error **error) {
    return guard(error, [&] {
        std::shared_ptr<void> owner = own_context(context, release);
        required(options, "options").options.allocator = {
            &required(allocate, "allocate"), &required(deallocate, "deallocate"), std::move(owner)};
        options->client_context.reset();
    });
}

void chn_options_free(chn_options *options) {
    delete options;
}
