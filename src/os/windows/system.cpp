#include "os/system.hpp"

#include <uv.h>

#include <algorithm>
#include <filesystem>
#include <memory>
#include <vector>
#include <wincrypt.h>

namespace chn {
namespace {

// An administrator can limit a root to other purposes, or to none.
bool is_for_servers(const CERT_CONTEXT &root) {
    DWORD size = 0;
    if (CertGetEnhancedKeyUsage(&root, 0, nullptr, &size) == 0) return false;
    std::vector<uint64_t> room(size / sizeof(uint64_t) + 1);
    auto *usage = reinterpret_cast<CERT_ENHKEY_USAGE *>(room.data());
    if (CertGetEnhancedKeyUsage(&root, 0, usage, &size) == 0) return false;
    if (usage->cUsageIdentifier == 0) return GetLastError() == static_cast<DWORD>(CRYPT_E_NOT_FOUND);
    return std::ranges::count(std::span(usage->rgpszUsageIdentifier, usage->cUsageIdentifier),
                              std::string_view(szOID_PKIX_KP_SERVER_AUTH)) != 0;
}

std::string pem_of(const CERT_CONTEXT &root) {
    DWORD size = 0;
    CryptBinaryToStringA(root.pbCertEncoded, root.cbCertEncoded, CRYPT_STRING_BASE64HEADER, nullptr, &size);
    std::string pem(size, '\0');
    CryptBinaryToStringA(root.pbCertEncoded, root.cbCertEncoded, CRYPT_STRING_BASE64HEADER, pem.data(),
                         &size);
    pem.resize(size);
    return pem;
}

} // namespace

FILE *open_for_reading(const std::string &path) {
    return _wfopen(std::filesystem::path(std::u8string(path.begin(), path.end())).c_str(), L"rbN");
}

std::string environment_variable(const char *name) {
    constexpr size_t longest_in_utf8 = size_t{3} << 15;
    size_t size = longest_in_utf8;
    std::string value(size, '\0');
    return uv_os_getenv(name, value.data(), &size) == 0 ? value.substr(0, size) : "";
}

std::optional<std::string> system_roots_file() {
    return std::nullopt;
}

std::string system_roots_pem() {
    const auto close_store = [](void *store) { CertCloseStore(store, 0); };
    const std::unique_ptr<void, decltype(close_store)> store(CertOpenSystemStoreW(0, L"ROOT"));
    std::string pem;
    for (const CERT_CONTEXT *root = nullptr;
         store && (root = CertEnumCertificatesInStore(store.get(), root)) != nullptr;) {
        if (is_for_servers(*root)) pem += pem_of(*root);
    }
    return pem;
}

bool fill_with_random(MutableBytes bytes) noexcept {
    return uv_random(nullptr, nullptr, bytes.data(), bytes.size(), 0, nullptr) == 0;
}

} // namespace chn
