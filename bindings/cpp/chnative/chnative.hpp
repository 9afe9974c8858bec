// libchnative for C++20: owners, rows, spans and ranges over the C API, which documents each call. A failure
// is thrown as a chnative::Error. Every wrapper gives its handle by get(), for the calls that are not
// wrapped.
#ifndef CHNATIVE_CHNATIVE_HPP
#define CHNATIVE_CHNATIVE_HPP

#include <chnative/cpp/client.hpp>

#endif
