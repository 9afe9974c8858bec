#include <chnative/version.h>

#define CHN_QUOTE(text) #text
#define CHN_DOTTED(major, minor, patch) CHN_QUOTE(major) "." CHN_QUOTE(minor) "." CHN_QUOTE(patch)

const char *chn_version(void) {
    return CHN_DOTTED(CHN_VERSION_MAJOR, CHN_VERSION_MINOR, CHN_VERSION_PATCH);
}

uint32_t chn_version_number(void) {
    return CHN_VERSION_MAJOR * 10000 + CHN_VERSION_MINOR * 100 + CHN_VERSION_PATCH;
}
