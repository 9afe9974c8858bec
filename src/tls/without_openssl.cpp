// Takes the place of the OpenSSL back end in a build without OpenSSL.

#include "tls/backend.hpp"

namespace chn {

std::unique_ptr<TlsBackend> make_openssl_backend(const TlsCredentials & /*credentials*/) {
    return nullptr;
}

} // namespace chn
