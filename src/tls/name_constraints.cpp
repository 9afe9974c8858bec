#include "tls/name_constraints.hpp"

#include "tls/der.hpp"

#include <algorithm>

namespace chn {
namespace {

constexpr std::string_view alternative_names_id = "\x55\x1D\x11";

// The tags of a GeneralName.
enum NameForm : uint8_t { host_name_form = 0x82, address_form = 0x87, directory_form = 0xA4 };

bool is_in_domain(std::string_view name, std::string_view domain) {
    const auto lower = [](char letter) {
        return letter >= 'A' && letter <= 'Z' ? letter + ('a' - 'A') : letter;
    };
    if (name.size() < domain.size()) return false;
    const size_t start = name.size() - domain.size();
    if (!std::ranges::equal(name.substr(start), domain, {}, lower, lower)) return false;
    return domain.empty() || domain.starts_with('.') || start == 0 || name[start - 1] == '.';
}

// A network is an address followed by its mask.
bool is_in_network(std::string_view address, std::string_view network) {
    if (network.size() != 2 * address.size()) return false;
    for (size_t i = 0; i < address.size(); i++) {
        if (((address[i] ^ network[i]) & network[address.size() + i]) != 0) return false;
    }
    return true;
}

bool is_in_subtree(NameForm form, std::string_view name, std::string_view base) {
    if (form == host_name_form) return is_in_domain(name, base);
    if (form == address_form) return is_in_network(name, base);
    return take_der(name).content.starts_with(take_der(base).content);
}

// A name must be in no excluded subtree, and in one of the permitted subtrees of its form if there are any.
bool permits_name(std::string_view constraints, NameForm form, std::string_view name) {
    bool restricted = false;
    bool permitted = false;
    while (!constraints.empty()) {
        DerElement subtrees = take_der(constraints);
        while (!subtrees.content.empty()) {
            std::string_view subtree = take_der(subtrees.content).content;
            const DerElement base = take_der(subtree);
            if (base.tag != form) continue;
            const bool inside = is_in_subtree(form, name, base.content);
            if (subtrees.tag == der_field_0) {
                restricted = true;
                permitted = permitted || inside;
            } else if (inside) {
                return false;
            }
        }
    }
    return permitted || !restricted;
}

} // namespace

bool permits_names(std::string_view authority, std::string_view certificate, const TlsPeer &peer) {
    std::string_view extension = CertificateParts(authority).extension(name_constraints_id);
    if (extension.empty()) return true;
    const std::string_view constraints = take_der(extension).content;

    // The peer's own name may have matched a wildcard or the common name, and so be in no list.
    const bool by_address = !peer.address.empty();
    if (!permits_name(constraints, by_address ? address_form : host_name_form,
                      by_address ? peer.address : peer.name)) {
        return false;
    }
    const CertificateParts parts(certificate);
    if (!parts.subject.content.empty() && !permits_name(constraints, directory_form, parts.subject.whole)) {
        return false;
    }
    extension = parts.extension(alternative_names_id);
    for (std::string_view names = extension.empty() ? "" : take_der(extension).content; !names.empty();) {
        const DerElement name = take_der(names);
        const bool is_checked =
            name.tag == host_name_form || name.tag == address_form || name.tag == directory_form;
        if (is_checked && !permits_name(constraints, NameForm{name.tag}, name.content)) return false;
    }
    return true;
}

} // namespace chn
