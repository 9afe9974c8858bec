#include "sql/markers.hpp"

#include "base/error.hpp"
#include "base/limits.hpp"
#include "types/name.hpp"

#include <algorithm>
#include <span>
#include <utility>

namespace chn {
namespace {

using Bracket = CellStep::Bracket;

// An operand is written again for each value that is compared with it.
constexpr size_t longest_operand = 256;
// Ten times the server's own default.
constexpr size_t deepest_brackets = 10'000;

bool is_opener(std::string_view token) {
    return token == "(" || token == "[" || token == "{";
}

bool is_closer(std::string_view token) {
    return token == ")" || token == "]" || token == "}";
}

bool ends_element(std::string_view token) {
    return is_closer(token) || token == "," || token == ":";
}

// The keywords that a value or a condition follows.
bool leads_value(std::string_view word) {
    return is_any_keyword(word, {"SELECT", "DISTINCT", "WHERE", "PREWHERE", "HAVING",  "QUALIFY",  "ON",
                                 "AND",    "OR",       "NOT",   "IN",       "BETWEEN", "LIKE",     "ILIKE",
                                 "REGEXP", "CASE",     "WHEN",  "THEN",     "ELSE",    "INTERVAL", "VALUES",
                                 "LIMIT",  "OFFSET",   "BY",    "WITH"});
}

bool is_name(std::string_view token) {
    const TokenKind kind = kind_of_token(token);
    return kind == TokenKind::quoted_name ||
           (kind == TokenKind::word && !is_digit(token[0]) && !leads_value(token));
}

std::optional<MarkerUse> comparison_of(std::string_view token) {
    if (is_any_keyword(token, {"=", "==", "!=", "<>", "<=>"})) return MarkerUse::equality;
    if (is_any_keyword(token, {"<", ">", "<=", ">=", "BETWEEN"})) return MarkerUse::ordering;
    if (is_keyword(token, "IN")) return MarkerUse::set;
    return std::nullopt;
}

bool takes_literal(std::string_view word) {
    return is_any_keyword(word, {"LIKE", "ILIKE", "REGEXP", "COMMENT", "PARTITION", "PART", "ID", "INTERVAL",
                                 "DATE", "TIMESTAMP", "BY", "LIMIT", "OFFSET", "SAMPLE"});
}

// Whether the function is meant for the text of a date, a decimal, a UUID or an address.
bool reads_text(std::string_view function) {
    constexpr std::string_view beginnings[] = {
        "toDate",          "toDecimal",    "toUUID",       "toIPv",        "parse",
        "toUnixTimestamp", "IPv4StringTo", "IPv6StringTo", "UUIDStringTo", "isIP"};
    return is_keyword(function, "CAST") ||
           std::ranges::any_of(beginnings,
                               [function](std::string_view start) { return function.starts_with(start); });
}

// A comparison whose right side is to come.
struct Comparison {
    MarkerUse use = MarkerUse::expression;
    std::string_view operand{};
};

// What is known inside one pair of brackets.
struct Scope {
    Comparison elements{};          // for a marker that is a whole element
    std::string_view function{};    // whose arguments these are
    std::optional<CellStep> step{}; // if the brackets are a row of VALUES or a literal within one
    size_t first_marker = 0;
    bool starts_element = true;

    const char *operand_start = nullptr; // of the name or call that is being read
    const char *operand_end = nullptr;
    Comparison next{};                        // for the next token
    std::optional<Comparison> between{};      // until its AND
    std::vector<size_t> possible_ternaries{}; // markers that a colon would show to be operators
    bool in_settings = false;
};

class MarkerScanner {
public:
    MarkerScanner(std::string_view sql, MarkerStyle style) : tokens_(sql), style_(style) {
        found_.insert = find_insert(tokens_);
    }

    MarkedSql scan() &&;

private:
    std::optional<Marker> take_marker(std::string_view token);
    std::optional<Marker> take_placeholder(std::string_view brace);
    std::optional<Marker> take_pyformat(std::string_view percent);
    void add(Marker marker);
    Comparison comparison_ahead() const;

    void follow(std::string_view token);
    void follow_operand(std::string_view token);
    void open(std::string_view bracket);
    void close();
    void count_rows(std::string_view token);

    Scope &scope() { return scopes_.back(); }
    std::string_view operand() const;

    SqlTokens tokens_;
    MarkerStyle style_;
    MarkedSql found_;
    std::vector<Scope> scopes_{1};
    std::string_view previous_;
    bool follows_value_ = false; // so a question mark may be an operator
    bool previous_began_element_ = false;

    bool in_rows_ = false;
    bool rows_are_markers_ = true;
    size_t rows_ = 0;
    size_t row_size_ = 0;
};

std::optional<Marker> MarkerScanner::take_placeholder(std::string_view brace) {
    SqlTokens ahead = tokens_;
    const std::string_view name = ahead.next_at_any_depth();
    if (kind_of_token(name) != TokenKind::word || is_digit(name[0]) || !ahead.accept(":"))
        return std::nullopt;
    const std::string_view first = ahead.peek_at_any_depth();
    const char *end = first.data();
    std::string_view token = ahead.next_at_any_depth();
    for (; !token.empty() && token != "}" && token != "{"; token = ahead.next_at_any_depth())
        end = end_of(token);
    if (token != "}" || kind_of_token(first) != TokenKind::word) return std::nullopt;
    tokens_ = ahead;
    return Marker{text_between(brace.data(), end_of(token)), std::string(name),
                  text_between(first.data(), end)};
}

std::optional<Marker> MarkerScanner::take_pyformat(std::string_view percent) {
    const std::string_view rest = tokens_.rest();
    if (rest.starts_with('%')) tokens_.skip_to(rest.data() + 1);
    const size_t name_end = rest.starts_with('(') ? rest.find_first_of("()%\n", 1) : 0;
    const bool is_named = name_end > 1 && name_end < rest.size() && rest[name_end] == ')';
    const std::string_view after = rest.substr(is_named ? name_end + 1 : 0);
    if (!after.starts_with('s') || (after.size() > 1 && is_word_letter(after[1]))) return std::nullopt;
    tokens_.skip_to(after.data() + 1);
    return Marker{text_between(percent.data(), after.data() + 1),
                  std::string(is_named ? rest.substr(1, name_end - 1) : ""),
                  {}};
}

// A marker that is numbered by its order has no name yet.
std::optional<Marker> MarkerScanner::take_marker(std::string_view token) {
    if (token == "{") return take_placeholder(token);
    if (style_ == MarkerStyle::pyformat) return token == "%" ? take_pyformat(token) : std::nullopt;
    if (token == "?") return Marker{token, {}, {}};
    if (token.size() > 1 && token[0] == '$' && std::ranges::all_of(token.substr(1), is_digit))
        return Marker{token, std::string(token.substr(1)), {}};
    // Not the host of user@host.
    const bool is_joined = end_of(previous_) == token.data() && kind_of_token(previous_) != TokenKind::symbol;
    if (token != "@" || is_joined || tokens_.rest().empty() || !is_word_letter(tokens_.rest()[0]))
        return std::nullopt;
    const std::string_view name = tokens_.next_at_any_depth();
    return Marker{text_between(token.data(), end_of(name)), std::string(name), {}};
}

// For a marker on the left, as in `? <= t.time`.
Comparison MarkerScanner::comparison_ahead() const {
    SqlTokens ahead = tokens_;
    const std::optional<MarkerUse> use = comparison_of(ahead.next_at_any_depth());
    if (!use || use == MarkerUse::set) return {};
    const char *start = ahead.peek().data();
    do {
        const std::string_view name = ahead.next_at_any_depth();
        if (!is_name(name) || name[0] == '$') return {*use};
    } while (ahead.accept("."));
    const std::string_view name = text_between(start, ahead.rest().data());
    const std::string_view after = ahead.peek();
    const bool is_whole = kind_of_token(after) != TokenKind::symbol || ends_element(after);
    return {*use, is_whole && name.size() <= longest_operand ? name : std::string_view()};
}

void MarkerScanner::add(Marker marker) {
    Scope &inner = scope();
    const std::string_view after = tokens_.peek();
    const bool is_element = inner.starts_element && ends_element(after);
    const bool is_whole = kind_of_token(after) != TokenKind::symbol || ends_element(after) || after == "?" ||
                          comparison_of(after);

    Comparison comparison = is_element ? inner.elements : is_whole ? inner.next : Comparison();
    if (after == "::" ||
        (inner.starts_element && previous_ == "(" && is_whole && reads_text(inner.function))) {
        comparison = {MarkerUse::literal};
    } else if (comparison.use == MarkerUse::expression &&
               (kind_of_token(previous_) != TokenKind::symbol || inner.starts_element)) {
        comparison = comparison_ahead();
    }
    marker.use = comparison.use;
    marker.operand = comparison.operand;
    if (is_element && inner.step) {
        for (const Scope &outer : std::span(scopes_).subspan(1)) marker.cell.push_back(*outer.step);
    }

    const bool may_be_ternary = marker.text == "?" && follows_value_;
    if (may_be_ternary) inner.possible_ternaries.push_back(found_.markers.size());
    follows_value_ = !may_be_ternary;
    rows_are_markers_ = rows_are_markers_ && (!in_rows_ || marker.cell.size() == 1);
    previous_ = marker.text;
    inner.next = {};
    inner.starts_element = false;
    for (Scope &outer : std::span(scopes_).last(std::min(scopes_.size(), longest_operand)))
        outer.operand_start = nullptr;
    found_.markers.push_back(std::move(marker));
}

std::string_view MarkerScanner::operand() const {
    const Scope &inner = scopes_.back();
    if (inner.operand_start == nullptr) return {};
    const std::string_view text = text_between(inner.operand_start, inner.operand_end);
    return text.size() <= longest_operand && text.find('%') == std::string_view::npos ? text
                                                                                      : std::string_view();
}

// Follows names, dotted names and calls, unless an operator makes them part of a larger operand.
void MarkerScanner::follow_operand(std::string_view token) {
    Scope &inner = scope();
    const bool goes_on =
        token == "." || previous_ == "." || ((token == "(" || token == "[") && follows_value_);
    if (goes_on) {
        inner.operand_end = end_of(token);
    } else if (is_name(token) &&
               (inner.starts_element || kind_of_token(previous_) == TokenKind::word || previous_ == "->")) {
        inner.operand_start = token.data();
        inner.operand_end = end_of(token);
    } else if (!is_any_keyword(token, {"NOT", "GLOBAL"})) {
        inner.operand_start = nullptr;
    }
}

void MarkerScanner::open(std::string_view bracket) {
    if (scopes_.size() > deepest_brackets)
        fail(CHN_ERR_LIMIT, "SQL with parameters can nest at most ", deepest_brackets, " brackets");
    const Scope &outer = scope();
    Scope inner;
    inner.first_marker = found_.markers.size();
    if (bracket == "(" && follows_value_) inner.function = previous_;
    const bool is_literal = !follows_value_ || (previous_began_element_ &&
                                                is_any_keyword(inner.function, {"ARRAY", "TUPLE", "MAP"}));
    if (outer.next.use == MarkerUse::set) {
        inner.elements = {MarkerUse::equality, outer.next.operand};
    } else if (is_literal && outer.starts_element) {
        inner.elements = {outer.elements.use};
    } else if (is_literal) {
        inner.elements = {outer.next.use};
    }

    const bool is_row = in_rows_ && scopes_.size() == 1;
    if (is_row || (outer.step && is_literal && (outer.starts_element || follows_value_))) {
        check_limit("the nesting of a value", scopes_.size(), "max_type_depth", Limits{}.max_type_depth);
        const bool is_map = bracket == "{" || is_keyword(inner.function, "MAP");
        const bool is_array = bracket == "[" || is_keyword(inner.function, "ARRAY");
        inner.step = {is_map ? Bracket::map : is_array ? Bracket::array : Bracket::tuple};
    }
    scopes_.push_back(std::move(inner));
}

void MarkerScanner::close() {
    // As in [?, ?][1], the literal is only an operand.
    if (scope().step && scopes_.size() > 2 && !ends_element(tokens_.peek())) {
        for (Marker &marker : std::span(found_.markers).subspan(scope().first_marker)) marker.cell.clear();
    }
    scopes_.pop_back();
    scope().operand_end = tokens_.rest().data();
}

// Before the token is followed.
void MarkerScanner::count_rows(std::string_view token) {
    if (scopes_.size() == 2 && token == ")") {
        const size_t size = found_.markers.size() - scope().first_marker;
        if (rows_++ == 0) row_size_ = size;
        rows_are_markers_ = rows_are_markers_ && size == row_size_ && size == scope().step->index + 1;
    } else if (token != "," && !(scopes_.size() == 1 && (token == "(" || token == ";"))) {
        rows_are_markers_ = false;
    }
}

void MarkerScanner::follow(std::string_view token) {
    if (in_rows_) count_rows(token);
    if (is_closer(token) && scopes_.size() > 1) {
        close();
        follows_value_ = true;
        return;
    }
    Comparison next;
    const size_t depth = scopes_.size() - 1;
    if (const std::optional<MarkerUse> use = comparison_of(token)) {
        next = {scope().in_settings ? MarkerUse::setting : *use, operand()};
        if (is_keyword(token, "BETWEEN")) scope().between = next;
    } else if (is_keyword(token, "AND") && scope().between) {
        next = *std::exchange(scope().between, std::nullopt);
    } else if (token == "+" || token == "-") {
        next = {MarkerUse::addend};
    } else if (takes_literal(token)) {
        next = {MarkerUse::literal};
    } else if (token == ":" && !scope().possible_ternaries.empty()) {
        found_.markers[scope().possible_ternaries.back()].text = {};
        scope().possible_ternaries.pop_back();
    } else if (is_any_keyword(token, {"SETTINGS", "SET"})) {
        SqlTokens ahead = tokens_;
        const bool assigns = is_name(ahead.next_at_any_depth()) && ahead.accept("=");
        scope().in_settings = assigns && (previous_.empty() || is_keyword(token, "SETTINGS"));
    } else if (is_keyword(token, "SELECT")) {
        scope().in_settings = false;
        scope().elements = {};
    }
    follow_operand(token);
    if (is_opener(token)) open(token);

    Scope &inner = scopes_[depth];
    previous_began_element_ = inner.starts_element;
    inner.next = next;
    inner.starts_element =
        token == "," || (token == ":" && inner.step && inner.step->bracket == Bracket::map);
    if (inner.starts_element && inner.step) inner.step->index++;
    follows_value_ = kind_of_token(token) != TokenKind::symbol && !leads_value(token);
}

MarkedSql MarkerScanner::scan() && {
    const std::optional<InsertClauses> &insert = found_.insert;
    for (std::string_view token = tokens_.next_at_any_depth(); !token.empty();
         token = tokens_.next_at_any_depth()) {
        if (std::optional<Marker> marker = take_marker(token)) {
            add(std::move(*marker));
            continue;
        }
        follow(token);
        previous_ = token;
        if (!insert || token.data() != insert->format.data()) continue;
        if (!insert->has_sql_rows()) break;
        in_rows_ = true;
        scopes_.assign(1, {});
    }
    std::erase_if(found_.markers, [](const Marker &marker) { return marker.text.empty(); });
    size_t position = 0;
    for (Marker &marker : found_.markers) {
        if (marker.name.empty()) marker.name = concat(++position);
    }
    if (rows_are_markers_ && scopes_.size() == 1) found_.marker_rows = rows_;
    return std::move(found_);
}

} // namespace

std::vector<MarkerText> MarkedSql::texts() const {
    std::vector<MarkerText> all;
    all.reserve(markers.size());
    for (const Marker &marker : markers) all.push_back({marker.name, std::string(marker.type)});
    return all;
}

MarkedSql find_markers(std::string_view sql, MarkerStyle style) {
    return MarkerScanner(sql, style).scan();
}

} // namespace chn
