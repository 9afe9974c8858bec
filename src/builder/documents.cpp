// A JSON column takes a document as text if text can say all of it, so that the server tells its paths'
// types. If not, as for a time or a UInt8, it takes it by paths. One block has one form, so the first
// document that needs paths has those before it converted.

#include "builder/documents.hpp"

#include "base/error.hpp"
#include "base/json.hpp"
#include "base/utf8.hpp"
#include "builder/convert_column.hpp"
#include "builder/rows.hpp"
#include "values/formatter.hpp"
#include "values/json_check.hpp"
#include "values/natural_type.hpp"
#include "values/parse_container.hpp"

#include <algorithm>
#include <cmath>

namespace chn {
namespace {

using Kind = Value::Kind;

const TypePtr *typed_path(const Type &json, std::string_view path) {
    const auto found = std::ranges::lower_bound(json.child_names, path);
    return found != json.child_names.end() && *found == path
               ? &json.children[static_cast<size_t>(found - json.child_names.begin())]
               : nullptr;
}

// A String takes any JSON value as its text, and a Variant goes by the text's own form.
bool needs_conversion(const TypePtr &type) {
    return type->unwrapped().kind != CHN_KIND_STRING && !contains_family(*type, Family::variant);
}

template <class Store>
void at_path(std::string_view path, Store &&store) {
    try {
        store();
    } catch (Error &error) {
        error.message = concat("at the path ", in_quotes(path), ", ", error.message);
        throw;
    }
}

void push_document(Slot &slot, std::string_view text) {
    if (slot.json_form == Slot::JsonForm::undecided) slot.json_form_row = slot.rows;
    slot.json_form = Slot::JsonForm::text;
    slot.push_string(text);
}

class DocumentWriter {
public:
    DocumentWriter(const Type &type, const BuildRules &rules, std::string &out)
        : type_(type), rules_(rules.for_parts()), out_(out) {}

    // Returns false for a document that text cannot say.
    bool write(const Value &document) {
        out_.clear();
        return items(document, true);
    }

private:
    // Only the members of objects that no array holds have paths.
    bool items(const Value &container, bool has_paths) {
        const bool is_object = container.has_keys();
        const size_t prefix_size = path_.size();
        out_ += is_object ? '{' : '[';
        for (size_t i = 0; i < container.items().size(); i++) {
            if (i != 0) out_ += ',';
            if (is_object) {
                const std::string key = scalar_text(container.items()[i++]);
                if (!string(key)) return false;
                out_ += ':';
                path_.append(key);
            }
            if (!member(container.items()[i], has_paths && is_object)) return false;
            path_.resize(prefix_size);
        }
        out_ += is_object ? '}' : ']';
        return true;
    }

    bool member(const Value &value, bool has_path) {
        const TypePtr *type = has_path && !value.is(Kind::null) ? typed_path(type_, path_) : nullptr;
        if (type != nullptr && needs_conversion(*type)) return typed(*type, value);
        if (value.type) return false;
        switch (value.kind) {
        case Kind::null: out_ += "null"; return true;
        case Kind::text: return string(value.text());
        case Kind::boolean:
        case Kind::digits: out_ += scalar_text(value); return true;
        case Kind::integer:
            out_ += scalar_text(value);
            return dynamic_type_of(value)->width == sizeof(int64_t);
        case Kind::real:
        case Kind::single: {
            const std::string digits = scalar_text(value);
            out_ += digits.find_first_of(".e") == digits.npos ? digits + ".0" : digits;
            return std::isfinite(value.real());
        }
        case Kind::sequence:
        case Kind::list:
        case Kind::tuple:
        case Kind::record:
        case Kind::map: path_ += '.'; return items(value, has_path && type == nullptr);
        default: return false;
        }
    }

    bool string(std::string_view text) {
        append_json_string(out_, text);
        return is_utf8(text);
    }

    bool typed(const TypePtr &type, const Value &value) {
        std::string_view text;
        at_path(path_, [&] { text = formatter_.cell(make_cell(type, value, rules_), 0); });
        out_ += text;
        return is_utf8(text);
    }

    const Type &type_;
    const BuildRules rules_;
    std::string &out_;
    std::string path_;
    Formatter formatter_{{TextStyle::json, Audience::server}};
};

} // namespace

std::string_view prepare_document(const Type &type, std::string_view text, const BuildRules &rules,
                                  std::string &scratch) {
    text = skip_byte_order_mark(text);
    check_json_object(text);
    if (std::ranges::none_of(type.children, needs_conversion)) return text;
    if (!DocumentWriter(type, rules, scratch).write(parse_document(text)))
        fail(CHN_ERR_VALUE, in_quotes(text), " holds text that is not UTF-8");
    return scratch;
}

void RowWriter::store_document_text(Slot &slot, std::string_view text) {
    if (slot.in_dynamic || slot.json_form == Slot::JsonForm::paths) {
        text = skip_byte_order_mark(text);
        check_json_object(text);
        return store_paths(slot, parse_document(text));
    }
    std::string scratch;
    push_document(slot, prepare_document(*slot.stored, text, rules_, scratch));
    next_ = slot.after;
}

void RowWriter::store_document(Slot &slot, const Value &document) {
    if (!document.has_keys() && !(document.is(Kind::sequence) && document.items().empty()))
        fail_to_take(*slot.type, document.noun());
    const bool may_be_text =
        document.is(Kind::map, Kind::record) && !slot.in_dynamic && slot.json_form != Slot::JsonForm::paths;
    std::string text;
    if (!may_be_text || !DocumentWriter(*slot.stored, rules_, text).write(document))
        return store_paths(slot, document);
    push_document(slot, text);
    next_ = slot.after;
}

void RowWriter::store_paths(Slot &slot, const Value &document) {
    open_slot(slot);
    std::string prefix;
    store_members(slot, document, prefix, !document.is(Kind::object));
    close_slot();
}

void RowWriter::store_members(Slot &slot, const Value &object, std::string &prefix, bool guesses_types) {
    const size_t prefix_size = prefix.size();
    for (size_t i = 0; i < object.items().size(); i += 2) {
        const Value &value = object.items()[i + 1];
        if (value.is(Kind::null)) continue;
        prefix.resize(prefix_size);
        prefix += scalar_text(object.items()[i]);
        const bool is_typed = typed_path(*slot.stored, prefix) != nullptr;
        if (!is_typed && value.has_keys() && (!value.type || value.type->is(Family::json)) &&
            !value.fits_type) {
            store_members(slot, value, prefix += '.', guesses_types && !value.is(Kind::object));
            continue;
        }
        enter_path(prefix);
        at_path(prefix, [&] {
            if (!is_typed && !value.type && guesses_types)
                enter_type(expect(), path_type_of(value, *slot.stored));
            store(value);
        });
    }
}

void RowWriter::switch_to_paths(Slot &slot) {
    const Slot::JsonForm form = std::exchange(slot.json_form, Slot::JsonForm::paths);
    if (form == Slot::JsonForm::undecided) slot.json_form_row = slot.rows;
    if (form != Slot::JsonForm::text) return;
    // The rows before the first document are defaults, which both forms have.
    const size_t rows = std::exchange(slot.rows, slot.json_form_row);
    try {
        while (slot.rows < rows) store_paths(slot, parse_document(slot.value_at(slot.rows)));
    } catch (...) {
        slot.truncate_paths(slot.json_form_row);
        slot.rows = rows;
        slot.json_form = form;
        throw;
    }
}

} // namespace chn
