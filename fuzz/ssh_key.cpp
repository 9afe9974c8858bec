// Any bytes as a .pub line, and as the fields of an OpenSSH private key, which importing signs with.

#include "auth/ssh_private_key.hpp"

#include <cstdlib>

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    using namespace chn;
    constexpr const char *types[] = {"ssh-rsa", "ecdsa-sha2-nistp256", "ecdsa-sha2-nistp384",
                                     "ecdsa-sha2-nistp521"};
    if (size == 0) return 0;
    const std::string_view bytes(reinterpret_cast<const char *>(data) + 1, size - 1);
    parse_ssh_public_key(bytes);
    const Error damaged(CHN_ERR_OPTION, "damaged");
    SshReader fields(bytes, damaged);
    try {
        import_openssh_key({types[data[0] % 4], ""}, fields);
    } catch (const Error &error) {
        if (error.status != CHN_ERR_OPTION) std::abort();
    }
    return 0;
}
