#include "values/json_check.hpp"

#include "base/error.hpp"
#include "base/utf8.hpp"
#include "types/name.hpp"

namespace chn {
namespace {

// RFC 8259's grammar, with no recursion.
class JsonScanner {
public:
    explicit JsonScanner(std::string_view text) : text_(text) {}

    void scan() {
        skip_space();
        if (peek() != '{') refuse("'{'");
        do {
            if (!closers_.empty() && closers_.back() == '}') key();
        } while (value_opens() || another_follows());
        if (at_ != text_.size()) refuse("the end of the text");
    }

private:
    [[noreturn]] void refuse(std::string_view expected) const {
        fail(CHN_ERR_VALUE, in_quotes(text_), " is not a JSON object: expected ", expected, " at byte ", at_);
    }

    char peek() const { return at_ < text_.size() ? text_[at_] : '\0'; }

    bool take(char letter) {
        if (peek() != letter) return false;
        at_++;
        return true;
    }

    bool take_one_of(std::string_view letters) {
        return letters.find(peek()) != letters.npos && take(peek());
    }

    void skip_space() {
        while (take(' ') || take('\n') || take('\t') || take('\r')) {
        }
    }

    void key() {
        skip_space();
        string();
        skip_space();
        if (!take(':')) refuse("':'");
    }

    // Passes a whole value, or else the bracket that opens one with something in it.
    bool value_opens() {
        skip_space();
        const char closer = take('{') ? '}' : take('[') ? ']' : '\0';
        if (closer == '\0') {
            scalar();
            return false;
        }
        skip_space();
        if (take(closer)) return false;
        closers_ += closer;
        return true;
    }

    bool another_follows() {
        for (skip_space(); !closers_.empty(); skip_space()) {
            if (take(',')) return true;
            if (!take(closers_.back())) refuse(concat("',' or '", closers_.back(), "'"));
            closers_.pop_back();
        }
        return false;
    }

    void scalar() {
        if (peek() == '"') return string();
        if (peek() == '-' || is_digit(peek())) return number();
        for (const std::string_view word : {"true", "false", "null"}) {
            if (!text_.substr(at_).starts_with(word)) continue;
            at_ += word.size();
            return;
        }
        refuse("a value");
    }

    void digits() {
        if (!is_digit(peek())) refuse("a digit");
        while (is_digit(peek())) at_++;
    }

    void number() {
        take('-');
        if (!take('0')) digits();
        if (take('.')) digits();
        if (take('e') || take('E')) {
            take_one_of("+-");
            digits();
        }
    }

    void string() {
        if (!take('"')) refuse("a string");
        while (!take('"')) {
            const auto byte = static_cast<uint8_t>(peek());
            if (byte < 0x20) refuse("'\"' or an escape");
            if (take('\\')) {
                escape();
                continue;
            }
            const size_t size = byte < 0x80 ? 1 : utf8_sequence_size(text_.substr(at_));
            if (size == 0) refuse("UTF-8");
            at_ += size;
        }
    }

    void escape() {
        if (take_one_of("\"\\/bfnrt")) return;
        if (!take('u')) refuse("an escape");
        for (int i = 0; i < 4; i++) {
            if (!take_one_of("0123456789abcdefABCDEF")) refuse("a hex digit");
        }
    }

    std::string_view text_;
    size_t at_ = 0;
    std::string closers_;
};

} // namespace

void check_json_object(std::string_view text) {
    JsonScanner(text).scan();
}

} // namespace chn
