#include "value_check.hpp"

#include "strings.hpp"

namespace cli {
namespace {

bool is_time(const chn_type *type) {
    const chn_kind kind = chn_type_kind(type);
    return kind == CHN_KIND_DATE || kind == CHN_KIND_DATE32 || kind == CHN_KIND_DATETIME ||
           kind == CHN_KIND_DATETIME64 || kind == CHN_KIND_TIME || kind == CHN_KIND_TIME64;
}

std::string null_text_of(Syntax syntax, const SettingLookup &setting) {
    if (syntax == Syntax::json_objects) return "null";
    return setting(syntax == Syntax::csv ? "format_csv_null_representation"
                                         : "format_tsv_null_representation")
        .value_or("\\N");
}

} // namespace

ValueCheck::ValueCheck(const chn_block *schema, Syntax syntax, const SettingLookup &setting)
    : syntax_(syntax), null_text_(null_text_of(syntax, setting)),
      builder_(make<Builder>(chn_builder_new, schema)) {
    const bool server_judges_times =
        setting("date_time_input_format") || setting("date_time_overflow_behavior");
    size_t slots = chn_block_column_count(schema);
    for (const FlatColumn &flat : flat_columns(schema, syntax == Syntax::csv)) {
        const chn_type *type = chn_column_type(flat.column);
        const bool has_time = holds(type, is_time);
        std::optional<Target> &target = targets_.emplace_back();
        if (has_time ? server_judges_times : !holds(type, is_number)) continue;

        const chn_type *bare = bare_type(type);
        target = {flat.index, has_time,
                  chn_type_child_count(bare) != 0 && chn_type_kind(bare) != CHN_KIND_JSON};
        if (flat.column == chn_block_column(schema, flat.index)) continue;
        // An element of a Tuple, in a field of its own.
        call(chn_builder_add_column, builder_.get(), flat.name.data(), flat.name.size(),
             chn_type_text(type, CHN_TYPE_NAME, nullptr), CHN_CSTR);
        target->slot = slots++;
    }
}

// An empty field and a NULL stand for the column's default.
void ValueCheck::add(size_t column, std::string_view text) {
    if (column >= targets_.size()) return;
    const std::optional<Target> &target = targets_[column];
    if (!target) return;
    text = trimmed(text);
    if (!text.empty() && text != null_text_) fields_.push_back({*target, text});
}

std::optional<std::string> ValueCheck::check_row() {
    std::ranges::sort(fields_, {}, [](const Field &field) { return field.target.slot; });
    std::optional<std::string> problem;
    size_t slot = 0;
    for (const Field &field : fields_) {
        if (field.target.slot < slot) continue; // the server refuses a name that comes twice
        try {
            for (; slot < field.target.slot; slot++) call(chn_builder_put_default, builder_.get());
            put(field);
            slot++;
        } catch (const Failure &failure) {
            const std::string_view message = failure.what();
            constexpr std::string_view only_row = "row 0, ";
            problem = message.substr(message.starts_with(only_row) ? only_row.size() : 0);
            if (field.target.has_time)
                *problem += "; with --date_time_input_format=best_effort, times are left to the server";
            break;
        }
    }
    chn_builder_reset(builder_.get());
    fields_.clear();
    return problem;
}

void ValueCheck::put(const Field &field) {
    if (syntax_ == Syntax::json_objects) return put_json(field);
    const std::string_view text = unescaped(field, field.text);
    call(chn_builder_put_text, builder_.get(), text.data(), text.size());
}

void ValueCheck::put_json(const Field &field) {
    std::string_view text = field.text;
    if (text == "\"\"") {
        call(chn_builder_put_default, builder_.get());
    } else if (text == "true" || text == "false") {
        call(chn_builder_put_bool, builder_.get(), text == "true" ? 1 : 0);
    } else if (!field.target.has_time || text[0] == '"' || text[0] == '[' || text[0] == '{') {
        if (text[0] == '"') text = unescaped(field, text.substr(1, text.size() - 2));
        call(chn_builder_put_text, builder_.get(), text.data(), text.size());
    } else {
        call(chn_builder_put_number, builder_.get(), text.data(), text.size());
    }
}

// Enough to show the numbers and times in a field. A string beside them may come out with other letters.
std::string_view ValueCheck::unescaped(const Field &field, std::string_view text) {
    const char escape = syntax_ == Syntax::csv ? '"' : '\\';
    if ((syntax_ == Syntax::tsv && field.target.is_literal) || text.find(escape) == text.npos) return text;
    scratch_.clear();
    for (size_t i = 0; i < text.size(); i++) {
        const bool is_escaped = text[i] == escape && i + 1 < text.size();
        if (is_escaped) i++;
        scratch_ += is_escaped && std::string_view("nrt").find(text[i]) != text.npos ? ' ' : text[i];
    }
    return scratch_;
}

} // namespace cli
