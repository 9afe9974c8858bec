#include "arguments.hpp"

#include "library.hpp"
#include "strings.hpp"

namespace cli {

const char *const usage =
    R"(usage: chnative query  [URL] [SQL] [OPTION]...          runs statements and prints their results
       chnative insert [URL] SQL [FILE]... [OPTION]...  sends files, or standard input
       chnative cat    FILE [OPTION]...                 prints a Native file; - is standard input

URL is clickhouse://user:password@host:9000/database?option=value, or the same
with clickhouses://, http:// or https://. What it leaves out is taken from
CLICKHOUSE_HOST, CLICKHOUSE_USER and CLICKHOUSE_PASSWORD.

  -q, --query SQL              the SQL; with none, query reads standard input
  --queries-file FILE          a file of statements
  --format FORMAT              the output: pretty, tsv, csv, jsonl, native, CSVWithNames
                               and the like; pretty on a terminal, tsv elsewhere
  --setting NAME=VALUE         a server setting; also --NAME=VALUE
  --param NAME=TEXT            the raw bytes of the placeholder {NAME:Type}
  --literal NAME=TEXT          the same with escapes, or ['a','b']; also --param_NAME=TEXT
  --query-id ID                the id in the server's logs
  --deduplication-token TOKEN  lets the server drop an insert that it has had before
  --password-file FILE         the password is this file's first line
  --ask-password               asks for it on the terminal
  --secure                     uses TLS
  --raw FORMAT                 over HTTP: pass bytes in one of the server's formats
  --revision N                 the Native file's protocol revision; 0 is FORMAT Native
  --compressed                 the Native file is in compression frames
  --time-zone NAME             cat: the zone of times whose type names none; UTC by default
  --option NAME=VALUE          one of the library's options, such as port; also --NAME=VALUE
  --help, --version
)";

namespace {

[[noreturn]] void fail_usage(const std::string &problem) {
    throw Failure(problem + "; see chnative --help");
}

constexpr unsigned bit(Command command) {
    return 1U << static_cast<unsigned>(command);
}

constexpr unsigned with_server = bit(Command::query) | bit(Command::insert);
constexpr unsigned with_output = bit(Command::query) | bit(Command::cat);

NamedValue split_at_equals(const std::string &option, const std::string &text) {
    const size_t equals = text.find('=');
    if (equals == 0 || equals == std::string::npos) fail_usage(option + " takes NAME=VALUE");
    return {text.substr(0, equals), text.substr(equals + 1)};
}

void set_sql(Arguments &to, const std::string &value) {
    // As with clickhouse-client, each is a statement. The line feed ends a comment.
    to.sql = to.sql ? *to.sql + "\n;" + value : value;
}

struct Flag {
    std::string_view name;
    unsigned commands;
    void (*apply)(Arguments &to, const std::string &value);
    bool takes_value = true;
};

constexpr Flag flags[] = {
    {"--query", with_server, set_sql},
    {"-q", with_server, set_sql},
    {"--queries-file", bit(Command::query),
     [](Arguments &to, const std::string &value) {
         if (to.queries_file != "-") fail_usage("--queries-file takes one file");
         to.queries_file = value;
     }},
    {"--format", with_output,
     [](Arguments &to, const std::string &value) {
         if (value.empty()) fail_usage("--format takes the name of a format");
         to.format = lower_case(value) == "pretty" ? Format{Syntax::pretty, "Pretty"} : format_named(value);
     }},
    {"--setting", with_server,
     [](Arguments &to, const std::string &value) {
         to.options.push_back(split_at_equals("--setting", value));
         to.options.back().name.insert(0, "setting.");
     }},
    {"--param", with_server,
     [](Arguments &to, const std::string &value) {
         to.string_parameters.push_back(split_at_equals("--param", value));
     }},
    {"--literal", with_server,
     [](Arguments &to, const std::string &value) {
         to.literal_parameters.push_back(split_at_equals("--literal", value));
     }},
    {"--query-id", with_server, [](Arguments &to, const std::string &value) { to.query_id = value; }},
    {"--deduplication-token", with_server,
     [](Arguments &to, const std::string &value) {
         to.options.push_back({"setting.insert_deduplication_token", value});
     }},
    {"--password-file", with_server,
     [](Arguments &to, const std::string &value) { to.password_file = value; }},
    {"--ask-password", with_server, [](Arguments &to, const std::string &) { to.ask_password = true; },
     false},
    {"--secure", with_server,
     [](Arguments &to, const std::string &) { to.options.push_back({"secure", "1"}); }, false},
    {"--raw", with_server,
     [](Arguments &to, const std::string &value) {
         if (value.empty()) fail_usage("--raw takes the name of a format");
         to.raw_format = Format{Syntax::opaque, value};
     }},
    {"--revision", with_server | with_output,
     [](Arguments &to, const std::string &value) { to.revision = value; }},
    {"--compressed", with_server | with_output,
     [](Arguments &to, const std::string &) { to.compressed = true; }, false},
    {"--time-zone", bit(Command::cat),
     [](Arguments &to, const std::string &value) { to.options.push_back({"chn.time_zone", value}); }},
    {"--option", with_server | with_output,
     [](Arguments &to, const std::string &value) {
         to.options.push_back(split_at_equals("--option", value));
     }},
};

const Flag *find_flag(std::string name) {
    std::ranges::replace(name, '_', '-');
    const Flag *flag = std::ranges::find(flags, name, &Flag::name);
    return flag == std::end(flags) ? nullptr : flag;
}

// SQL that opens with a comment starts with dashes too, but has more than a name before any "=".
bool is_flag(std::string_view name) {
    return name.size() > 1 && name[0] == '-' && std::ranges::all_of(name, [](unsigned char letter) {
               return std::isalnum(letter) != 0 || letter == '-' || letter == '_' || letter == '.';
           });
}

bool is_library_option(std::string_view name) {
    for (size_t i = 0; const char *option = chn_options_describe(i, nullptr, nullptr); i++) {
        if (name == option) return true;
    }
    return false;
}

struct GivenFlag {
    std::string name; // as it was typed
    const Flag *flag;
    std::string value;
};

// clickhouse-client's --param_NAME and --SETTING, as the flag that takes NAME=VALUE and the start of its
// value.
GivenFlag expand_short_form(const std::string &name, bool has_value) {
    if (name == "--password") {
        fail_usage("there is no option --password, since ps would show it: use CLICKHOUSE_PASSWORD, "
                   "--password-file or --ask-password");
    }
    const std::string key = name.starts_with("--") ? name.substr(2) : "";
    if (key.starts_with("param_")) return {name, find_flag("--literal"), key.substr(key.find('_') + 1) + '='};
    if (is_library_option(key)) return {name, find_flag("--option"), key + '='};
    const bool is_setting = !key.empty() && key.find('-') == std::string::npos &&
                            (has_value || key.find('_') != std::string::npos);
    if (!is_setting) fail_usage("there is no option " + name);
    return {name, find_flag("--setting"), key + '='};
}

// Takes a flag and its value off the front of `words`.
GivenFlag take_flag(std::span<const std::string> &words, const std::string &name) {
    const std::string_view attached = std::string_view(words[0]).substr(name.size());
    words = words.subspan(1);
    GivenFlag given{name, find_flag(name), ""};
    if (given.flag == nullptr) given = expand_short_form(name, !attached.empty());
    if (!given.flag->takes_value) {
        if (!attached.empty()) fail_usage(name + " takes no value");
    } else if (!attached.empty()) {
        given.value += attached.substr(1);
    } else {
        if (words.empty()) fail_usage(name + " needs a value");
        given.value += words[0];
        words = words.subspan(1);
    }
    return given;
}

Command command_named(const std::string &name) {
    if (name == "query") return Command::query;
    if (name == "insert") return Command::insert;
    if (name == "cat") return Command::cat;
    fail_usage("the first argument must be query, insert or cat");
}

bool starts_with_scheme(std::string_view word) {
    const std::string lower = lower_case(trimmed(word));
    const size_t end = lower.find_first_not_of("abcdefghijklmnopqrstuvwxyz+");
    return end != 0 && end != std::string::npos && lower[end] == ':';
}

void apply_operands(Arguments &arguments, std::span<const std::string> operands) {
    if (arguments.command == Command::cat) {
        if (operands.size() != 1) fail_usage("cat takes one FILE");
        arguments.files = {operands[0]};
        return;
    }
    const bool is_query = arguments.command == Command::query;
    const bool has_script_file = arguments.queries_file != "-";
    if (arguments.sql && has_script_file) fail_usage("--query and --queries-file exclude each other");
    const size_t sql_operands = arguments.sql || has_script_file ? 0 : 1;
    if (!operands.empty() &&
        (starts_with_scheme(operands[0]) || (is_query && operands.size() > sql_operands))) {
        arguments.url = operands[0];
        operands = operands.subspan(1);
    }
    if (is_query && operands.size() > sql_operands)
        fail_usage("query takes a URL, and its SQL as one argument");
    if (sql_operands != 0 && !operands.empty()) {
        arguments.sql = operands[0];
        operands = operands.subspan(1);
    }
    if (!is_query && !arguments.sql) fail_usage("insert takes a URL, its SQL as one argument, and any FILEs");
    if (!operands.empty()) arguments.files.assign(operands.begin(), operands.end());
}

} // namespace

void Arguments::check_file_format(const Format &file_format) const {
    if ((compressed || revision != "0") && file_format.syntax != Syntax::native) {
        fail_usage("--revision and --compressed describe a Native file; "
                   "the connection's are max_revision and compression, in the URL");
    }
}

Arguments parse_arguments(std::span<const std::string> words) {
    Arguments arguments;
    std::vector<std::string> operands;
    std::vector<GivenFlag> given;
    while (!words.empty()) {
        const std::string word = words[0];
        const std::string name = word.substr(0, word.find('='));
        if (word == "--help" || word == "-h" || word == "--version") {
            arguments.command = word == "--version" ? Command::version : Command::help;
            return arguments;
        }
        if (word == "--") {
            operands.insert(operands.end(), words.begin() + 1, words.end());
            break;
        }
        if (is_flag(name)) {
            given.push_back(take_flag(words, name));
        } else {
            operands.push_back(word);
            words = words.subspan(1);
        }
    }

    // As with clickhouse-client, -q needs no command before it.
    const bool names_sql = std::ranges::any_of(given, [](const GivenFlag &one) {
        return one.flag->apply == set_sql || one.flag->name == "--queries-file";
    });
    if (names_sql && (operands.empty() || starts_with_scheme(operands[0])))
        operands.insert(operands.begin(), "query");
    if (operands.empty()) fail_usage("expected query, insert or cat");
    arguments.command = command_named(operands[0]);
    for (const auto &[name, flag, value] : given) {
        if ((flag->commands & bit(arguments.command)) == 0)
            fail_usage(operands[0] + " does not take " + name);
        flag->apply(arguments, value);
    }
    apply_operands(arguments, std::span(operands).subspan(1));
    if (arguments.raw_format && arguments.format) fail_usage("--raw and --format exclude each other");
    return arguments;
}

} // namespace cli
