#include "arguments.hpp"

#include "library.hpp"

#include <algorithm>

namespace cli {

const char *const usage =
    R"(usage: chnative query  URL SQL [OPTION]...         runs a query and prints its result
       chnative insert URL SQL [FILE] [OPTION]...  sends a Native file, or standard input
       chnative cat    FILE [OPTION]...            prints a Native file; - is standard input

URL is clickhouse://user:password@host:9000/database?option=value, or the same
with clickhouses://, http:// or https://.

  --format pretty|tsv|native  the output; pretty on a terminal, tsv elsewhere
  --setting NAME=VALUE        a server setting
  --param NAME=TEXT           the raw bytes of the placeholder {NAME:Type}
  --literal NAME=TEXT         the same for an Array, Tuple or Map, such as ['a','b']
  --raw FORMAT                over HTTP: pass bytes in one of the server's formats
  --revision N                the Native file's protocol revision; 0 is FORMAT Native
  --compressed                the Native file is in compression frames
  --time-zone NAME            cat: the zone of times whose type names none; UTC by default
  --option NAME=VALUE         one of the library's options, such as a limit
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

Format parse_format(std::string name) {
    std::ranges::transform(name, name.begin(), [](unsigned char letter) { return std::tolower(letter); });
    if (name == "pretty") return Format::pretty;
    if (name == "tsv" || name == "tabseparated") return Format::tsv;
    if (name == "native") return Format::native;
    fail_usage("--format takes pretty, tsv or native");
}

struct Flag {
    std::string_view name;
    unsigned commands;
    void (*apply)(Arguments &to, const std::string &value);
    bool takes_value = true;
};

constexpr Flag flags[] = {
    {"--format", with_output,
     [](Arguments &to, const std::string &value) { to.format = parse_format(value); }},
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
    {"--raw", with_server,
     [](Arguments &to, const std::string &value) {
         if (value.empty()) fail_usage("--raw takes the name of a format");
         to.raw_format = value;
     }},
    {"--revision", with_server | with_output,
     [](Arguments &to, const std::string &value) { to.revision = value; }},
    {"--compressed", with_server | with_output,
     [](Arguments &to, const std::string &) { to.compressed = true; }, false},
    {"--time-zone", bit(Command::cat), [](Arguments &to, const std::string &value) { to.time_zone = value; }},
    {"--option", with_server | with_output,
     [](Arguments &to, const std::string &value) {
         to.options.push_back(split_at_equals("--option", value));
     }},
};

// SQL that opens with a comment starts with dashes too, but has more than a name before any "=".
bool is_flag(std::string_view name) {
    return name.size() > 1 && name[0] == '-' && std::ranges::all_of(name, [](unsigned char letter) {
               return std::isalpha(letter) != 0 || letter == '-' || letter == '_';
           });
}

struct GivenFlag {
    const Flag *flag;
    std::string value;
};

// Takes a flag and its value off the front of `words`.
GivenFlag take_flag(std::span<char *> &words, const std::string &name) {
    const Flag *flag = std::ranges::find(flags, name, &Flag::name);
    if (flag == std::end(flags)) fail_usage("there is no option " + name);
    const std::string_view attached = words[0] + name.size();
    words = words.subspan(1);
    if (!flag->takes_value) {
        if (!attached.empty()) fail_usage(name + " takes no value");
        return {flag, ""};
    }
    if (!attached.empty()) return {flag, std::string(attached.substr(1))};
    if (words.empty()) fail_usage(name + " needs a value");
    const char *value = words[0];
    words = words.subspan(1);
    return {flag, value};
}

void apply_operands(Arguments &arguments, const std::vector<std::string> &operands) {
    const size_t count = operands.size();
    if (count == 0) fail_usage("expected query, insert or cat");
    if (operands[0] == "cat") {
        if (count != 2) fail_usage("cat takes one FILE");
        arguments.command = Command::cat;
        arguments.file = operands[1];
        return;
    }
    if (operands[0] == "query") {
        if (count != 3) fail_usage("query takes a URL, and its SQL as one argument");
        arguments.command = Command::query;
    } else if (operands[0] == "insert") {
        if (count != 3 && count != 4)
            fail_usage("insert takes a URL, its SQL as one argument, and perhaps a FILE");
        arguments.command = Command::insert;
        if (count == 4) arguments.file = operands[3];
    } else {
        fail_usage("the first argument must be query, insert or cat");
    }
    arguments.url = operands[1];
    arguments.sql = operands[2];
}

} // namespace

Arguments parse_arguments(std::span<char *> words) {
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

    apply_operands(arguments, operands);
    for (const auto &[flag, value] : given) {
        if ((flag->commands & bit(arguments.command)) == 0)
            fail_usage(operands[0] + " does not take " + std::string(flag->name));
        flag->apply(arguments, value);
    }
    if (!arguments.raw_format.empty()) {
        if (arguments.format) fail_usage("--raw and --format exclude each other");
        arguments.format = Format::raw;
    }
    const bool describes_file = arguments.compressed || arguments.revision != "0";
    const bool has_file = arguments.command == Command::query ? arguments.format == Format::native
                                                              : arguments.format != Format::raw;
    if (describes_file && !has_file) {
        fail_usage("--revision and --compressed describe a Native file; "
                   "the connection's are max_revision and compression, in the URL");
    }
    return arguments;
}

} // namespace cli
