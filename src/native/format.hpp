#pragma once

#include "base/revision.hpp"

namespace chn {

// What both ends must agree on, since the bytes do not say it.
struct Format {
    Revision revision;
    bool binary_types = false;
    // Old servers, 18.16 among them, write a dictionary for a LowCardinality with no values.
    bool empty_dictionaries = false;
};

// Encodings that a writer may choose, and that any reader tells from the bytes.
struct Encodings {
    bool flattened = false; // Dynamic and JSON
    bool json_as_text = false;
    bool compact_variants = false; // run-length discriminators
    // Each is used only where the revision has it and, for the first two, where it saves space.
    bool sparse = false;
    bool replicated = false;
    bool detached = false;
    bool is_for_file = true;

    // A server fails on a detached column, and on a Tuple's replicated element, that it is sent.
    Encodings for_peer() const {
        Encodings allowed = *this;
        allowed.is_for_file = false;
        return allowed;
    }
};

} // namespace chn
