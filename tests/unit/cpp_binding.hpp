// What the tests of the C++ wrappers share.
#pragma once

#include "environment.hpp"

#include <chnative/chnative.hpp>
#include <gtest/gtest.h>

#include <unistd.h>

namespace chn::test {

using Texts = std::vector<std::string>;

inline chnative::Error failure_of(const std::function<void()> &body) {
    try {
        body();
    } catch (const chnative::Error &error) {
        return error;
    }
    throw std::logic_error("there was no error");
}

// By the library, and not by the server.
inline testing::AssertionResult is_refused(std::string_view cause, const std::function<void()> &body) {
    const chnative::Error error = failure_of(body);
    const bool names_cause = std::string_view(error.what()).find(cause) != std::string_view::npos;
    return testing::AssertionResult(names_cause && error.server_code() == 0) << error.what();
}

// A connection to a database of the test's own. The parameter is the variable that has the URL.
class CppOverBoth : public testing::TestWithParam<const char *> {
public:
    void TearDown() override {
        chnative::Connection(server_url()).execute("DROP DATABASE " + database + " SYNC");
    }

    chnative::Connection connect(const std::string &zone = "") const {
        chnative::Options options(server_url(GetParam()));
        options.set("database", database).set("setting.async_insert", "0");
        options.set("setting.allow_suspicious_variant_types", "1");
        if (!zone.empty()) options.set("setting.session_timezone", zone);
        return chnative::Connection(options);
    }

    void create(const std::string &columns) {
        conn.execute("CREATE OR REPLACE TABLE t (" + columns + ") ENGINE = Memory");
    }

    // The server's own text of each row, sorted, with spaces between the cells.
    Texts stored(const std::string &table = "t") {
        return conn.fetch_all<std::string>(
            R"(SELECT replaceAll(formatRowNoNewline('TabSeparatedRaw', *), '\t', ' ') FROM )" + table +
            " ORDER BY 1");
    }

    const std::string database = new_database();
    chnative::Connection conn = connect();

private:
    static std::string new_database() {
        std::string name = "cpp_" + std::to_string(getpid());
        chnative::Connection(server_url()).execute("CREATE DATABASE " + name);
        return name;
    }
};

} // namespace chn::test
