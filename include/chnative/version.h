/* The version of these headers, and of the library that a program has loaded. */
#ifndef CHNATIVE_VERSION_H
#define CHNATIVE_VERSION_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define CHN_VERSION_MAJOR 1
#define CHN_VERSION_MINOR 1
#define CHN_VERSION_PATCH 0

/* The loaded library's version, as "major.minor.patch". */
const char *chn_version(void);

/* The same as a number that can be compared: major * 10000 + minor * 100 + patch. */
uint32_t chn_version_number(void);

#ifdef __cplusplus
}
#endif
#endif
