#pragma once

#include "client.hpp"
#include "output.hpp"

namespace cli {

void run_query(const Arguments &arguments);
void run_insert(const Arguments &arguments);
void run_cat(const Arguments &arguments);

// Sends the files of the client's arguments, or standard input, to a statement that waits for rows.
// What it returns goes to `output`.
void insert_files(Client &client, const Statement &statement, Output &output);

} // namespace cli
