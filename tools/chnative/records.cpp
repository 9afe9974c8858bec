#include "records.hpp"

#include "strings.hpp"

namespace cli {
namespace {

constexpr size_t piece_size = size_t{1} << 20;
constexpr size_t longest_record = size_t{256} << 20;
constexpr size_t unfinished = std::string_view::npos;
constexpr std::string_view json_blanks = " \t\r\n";

// Each of these finds the place of a closing quote or of a field's end, or else `unfinished`.

size_t find_csv_quote(std::string_view text, size_t opening) {
    size_t place = text.find(text[opening], opening + 1);
    while (place != unfinished && place + 1 < text.size() && text[place + 1] == text[opening])
        place = text.find(text[opening], place + 2);
    return place;
}

size_t find_json_quote(std::string_view text, size_t opening) {
    size_t place = opening + 1;
    while (place < text.size() && text[place] != '"') place += text[place] == '\\' ? 2 : 1;
    return place < text.size() ? place : unfinished;
}

size_t find_field_end(std::string_view text, size_t place, const Dialect &dialect) {
    const bool has_escapes = dialect.syntax == Syntax::tsv;
    while (place < text.size() && text[place] != dialect.separator && text[place] != dialect.line_end)
        place += has_escapes && text[place] == '\\' ? 2 : 1;
    return place <= text.size() ? place : unfinished;
}

// These two return the size of the record that `text` starts with, or `unfinished`.

size_t split_line(std::string_view text, bool at_end, const Dialect &dialect, Record &record) {
    const bool is_csv = dialect.syntax == Syntax::csv;
    for (size_t start = 0;;) {
        while (is_csv && start < text.size() && text[start] != dialect.separator &&
               (text[start] == ' ' || text[start] == '\t')) {
            start++;
        }
        const bool is_quoted = is_csv && start < text.size() &&
                               (text[start] == '"' || (dialect.single_quotes && text[start] == '\''));
        const size_t closing = is_quoted ? find_csv_quote(text, start) : start;
        const size_t end = closing == unfinished ? unfinished : find_field_end(text, closing, dialect);
        if (end == unfinished || (end == text.size() && !at_end)) return unfinished;

        const bool is_last = end == text.size() || text[end] == dialect.line_end;
        const size_t field_end = is_last && end != start && text[end - 1] == '\r' ? end - 1 : end;
        record.fields.push_back(is_quoted ? text.substr(start + 1, closing - start - 1)
                                          : text.substr(start, field_end - start));
        if (is_last) {
            record.text = text.substr(0, field_end);
            return std::min(end + 1, text.size());
        }
        start = end + 1;
    }
}

size_t split_object(std::string_view text, Record &record) {
    size_t depth = 0;
    size_t start = 1; // of the key or the value
    for (size_t place = 0; place < text.size(); place++) {
        const char letter = text[place];
        if (letter == '"') {
            place = find_json_quote(text, place);
            if (place == unfinished) break;
        } else if (letter == '{' || letter == '[') {
            depth++;
        } else if (depth == 1 && (letter == ':' || letter == ',' || letter == '}')) {
            const std::string_view part = trimmed(text.substr(start, place - start), json_blanks);
            if (letter == ':') {
                record.keys.push_back(trimmed(part, "\""));
            } else {
                record.fields.push_back(part);
            }
            start = place + 1;
        }
        if ((letter == '}' || letter == ']') && --depth == 0) {
            record.text = text.substr(0, place + 1);
            return place + 1;
        }
    }
    return unfinished;
}

uint64_t count_lines(std::string_view text, const Dialect &dialect) {
    return static_cast<uint64_t>(std::ranges::count(text, dialect.line_end));
}

} // namespace

RecordReader::RecordReader(InputFile &file, Syntax syntax)
    : dialect{syntax, syntax == Syntax::tsv ? '\t' : ','}, file_(file) {
    read_more();
    check_is_text(file_, buffer_);
    if (buffer_.starts_with(byte_order_mark)) start_ = byte_order_mark.size();
    // Excel for the Mac ends lines with a carriage return alone, and those inside a cell with a line feed.
    Dialect by_return = dialect;
    by_return.line_end = '\r';
    Record first;
    const size_t size = split_line(unread(), false, by_return, first);
    const bool return_is_first = size < split_line(unread(), false, dialect, first);
    if (return_is_first && !unread().substr(size).starts_with('\n') &&
        count_lines(unread(), dialect) < count_lines(unread(), by_return)) {
        dialect = by_return;
    }
}

void RecordReader::fail_at(uint64_t line, const std::string &problem) const {
    throw Failure(file_.name() + ": line " + std::to_string(line) + ": " + problem);
}

// At least doubles an unfinished record, so that cutting it again and again takes linear time.
void RecordReader::read_more() {
    buffer_.erase(0, start_);
    start_ = 0;
    if (buffer_.size() >= longest_record)
        fail_at(line_, "the row is longer than 256 MiB; a quote or a bracket may be open");
    at_end_ = !file_.append_to(buffer_, std::max(piece_size, buffer_.size()));
}

// The objects may stand in an array.
void RecordReader::skip_json_punctuation() {
    for (; start_ < buffer_.size() && buffer_[start_] != '{'; start_++) {
        const char letter = buffer_[start_];
        if (letter == dialect.line_end) line_++;
        if (letter == (in_json_array_ ? ']' : '[')) {
            in_json_array_ = !in_json_array_;
        } else if (letter != ',' && json_blanks.find(letter) == json_blanks.npos) {
            const std::string_view rest = unread().substr(0, unread().find_first_of("\r\n"));
            fail_at(line_, "expected a JSON object, but found " + excerpt(rest));
        }
    }
}

bool RecordReader::next(Record &record) {
    const bool is_json = dialect.syntax == Syntax::json_objects;
    for (;; read_more()) {
        if (is_json) skip_json_punctuation();
        const std::string_view text = unread();
        if (text.empty() && at_end_ && !in_json_array_) return false;
        record.fields.clear();
        record.keys.clear();
        const size_t size = is_json ? split_object(text, record) : split_line(text, at_end_, dialect, record);
        if (size != unfinished) {
            record.line = line_;
            line_ += count_lines(text.substr(0, size), dialect);
            start_ += size;
            return true;
        }
        if (!at_end_) continue;
        const char *open = is_json ? "a bracket" : dialect.syntax == Syntax::csv ? "a quote" : "an escape";
        fail_at(line_, std::string("the data is cut short, or ") + open + " is left open");
    }
}

std::vector<Record> RecordReader::preview(char separator, size_t most) const {
    Dialect other = dialect;
    other.separator = separator;
    std::vector<Record> records;
    uint64_t line = line_;
    for (std::string_view text = unread(); !text.empty() && records.size() < most;) {
        Record record;
        const size_t size = split_line(text, at_end_, other, record);
        if (size == unfinished) break;
        record.line = line;
        line += count_lines(text.substr(0, size), dialect);
        text.remove_prefix(size);
        records.push_back(std::move(record));
    }
    return records;
}

} // namespace cli
