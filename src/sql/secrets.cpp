#include "sql/secrets.hpp"

#include "sql/tokens.hpp"

#include <algorithm>

namespace chn {
namespace {

constexpr std::string_view secret_name_parts[] = {
    "IDENTIFIED", "PASSWORD",    "SECRET",  "CREDENTIAL", "TOKEN",
    "ACCESS_KEY", "ACCOUNT_KEY", "API_KEY", "COLLECTION",
};

// Parts of the names of the functions and engines that take a login or a key.
constexpr std::string_view secret_call_parts[] = {
    "ARROWFLIGHT", "AZURE",    "COSN",   "CRYPT",      "DATALAKE", "DELTALAKE", "EXTERNALDISTRIBUTED",
    "GCS",         "HDFS",     "HMAC",   "HUDI",       "ICEBERG",  "JDBC",      "MONGODB",
    "MYSQL",       "ODBC",     "PAIMON", "POSTGRESQL", "REDIS",    "REMOTE",    "S3",
    "SOURCE",      "YTSAURUS",
};

bool has_part(std::string_view word, std::string_view part) {
    for (size_t start = 0; start + part.size() <= word.size(); start++) {
        if (is_keyword(word.substr(start, part.size()), part)) return true;
    }
    return false;
}

bool may_bring_secret(std::string_view word, bool is_called) {
    const auto is_in_word = [&](std::string_view part) { return has_part(word, part); };
    return std::ranges::any_of(secret_name_parts, is_in_word) ||
           (is_called && (std::ranges::any_of(secret_call_parts, is_in_word) ||
                          is_any_keyword(word, {"URL", "URLCLUSTER", "OSS"})));
}

} // namespace

std::string mask_secrets(std::string_view sql) {
    std::string masked;
    const char *copied = sql.data();
    bool hides = false;
    SqlTokens tokens(sql);
    for (std::string_view token = tokens.next_at_any_depth(); !token.empty();
         token = tokens.next_at_any_depth()) {
        const TokenKind kind = kind_of_token(token);
        if (hides && (kind == TokenKind::string || kind == TokenKind::quoted_name)) {
            masked.append(text_between(copied, token.data())).append("'[HIDDEN]'");
            copied = end_of(token);
        } else if (!hides && (kind == TokenKind::word || kind == TokenKind::quoted_name)) {
            hides = may_bring_secret(token, tokens.peek_at_any_depth() == "(");
        }
    }
    return masked.append(text_between(copied, end_of(sql)));
}

} // namespace chn
