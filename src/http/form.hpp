#pragma once

// External tables, and the few parameters that cannot go in the SQL, travel with it in a multipart form.

#include "http/upload.hpp"

namespace chn {

// Makes the call a form if the request needs one. `fields` are those of the URL.
void attach_form(const Request &request, const SessionConfig &config, std::vector<HttpField> &fields,
                 HttpCall &call);

} // namespace chn
