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

typedef int32_t chn_trace_kind;
enum {
    CHN_TRACE_CONNECT = 1,  /* an attempt starts: the host and its address */
    CHN_TRACE_SENT = 2,     /* a packet's name, or what an HTTP request is for */
    CHN_TRACE_RECEIVED = 3, /* a packet's name and its rows, or an HTTP status */
    CHN_TRACE_RETRY = 4     /* why an address, a socket or a pool's connection is given up */
};

/* Takes one line for a log, whose wording may change. It holds no SQL, setting, value, header or secret. It
 * is called inside calls on a connection, by several connections at once, and must not call the library. */
typedef void (*chn_trace_fn)(void *context, chn_trace_kind kind, const char *text);

/* With a NULL `trace`, nothing is traced. `release` is as for chn_options_set_signer. */
chn_status chn_options_set_trace(chn_options *options, chn_trace_fn trace, chn_release_fn release,
                                 void *context, chn_error **error);

/* Both may be called on any thread, by several at once. The first returns NULL if it has no memory. */
typedef void *(*chn_allocate_fn)(void *context, size_t size, size_t alignment);
typedef void (*chn_deallocate_fn)(void *context, void *memory, size_t size);

/* Connections, pools and file readers take the memory of columns, and of their own buffers, from the caller.
 * `release`, which may be NULL, is called when no copy of the options and no such memory is left. */
chn_status chn_options_set_allocator(chn_options *options, chn_allocate_fn allocate,
                                     chn_deallocate_fn deallocate, chn_release_fn release, void *context,
                                     chn_error **error);

void chn_options_free(chn_options *options);

#ifdef __cplusplus
}
#endif
#endif
