/* Options, set by name or from a URL. Connections, pools, readers and writers copy them when made. */
#ifndef CHNATIVE_OPTIONS_H
#define CHNATIVE_OPTIONS_H

#include <chnative/base.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Starts from the defaults, changed by `url` unless that is NULL. Does no I/O. */
chn_status chn_options_new(const char *url, chn_options **options, chn_error **error);

/* Sets an option, from text that is not percent-encoded. `setting.NAME` is a server setting; unlike in a URL,
 * any other unknown name is an error. */
chn_status chn_options_set(chn_options *options, const char *name, const char *value, size_t size,
                           chn_error **error);

/* An option's value as text, valid until the next call on `options`. A secret comes back masked. */
chn_status chn_options_get(chn_options *options, const char *name, const char **value, size_t *size,
                           chn_error **error);

/* The table of options: returns the name of entry `index`, or NULL past the last. Each output may be NULL. */
const char *chn_options_describe(size_t index, const char **default_value, const char **help);

/* Signs `data` for an SSH login. Stores an SSH signature blob (algorithm name and signature, each after its
 * big-endian 32-bit length) and its size. Returns CHN_OK, or a negative status. Several connections may call
 * it at once. */
typedef chn_status (*chn_sign_fn)(void *context, const char *algorithm, const void *data, size_t size,
                                  void *signature, size_t capacity, size_t *signature_size);

/* Logs in with an SSH key that only the caller can use. `public_key` is its line from a .pub file. `release`,
 * which may be NULL, is called when no copy of the options is left. */
chn_status chn_options_set_signer(chn_options *options, const char *public_key, chn_sign_fn sign,
                                  chn_release_fn release, void *context, chn_error **error);

void chn_options_free(chn_options *options);

#ifdef __cplusplus
}
#endif
#endif
