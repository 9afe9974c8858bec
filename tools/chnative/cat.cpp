#include "commands.hpp"
#include "input.hpp"
#include "printer.hpp"

namespace cli {

void run_cat(const Arguments &arguments) {
    Output output;
    const Format format = arguments.format.value_or(default_format(output));
    if (format.syntax == Syntax::opaque) throw Failure("cat cannot write the format " + format.name);
    output.begin_result(format);
    write_to_end(output, [&] {
        const Options options = make_file_options(arguments);
        // What cat writes is always FORMAT Native, so it converts the file that its options describe.
        const std::unique_ptr<Printer> printer = make_printer(output, format, settings_of(options), nullptr);
        InputFile file(arguments.files[0], Decompress::by_extension);
        NativeInput input(file, options.get());
        print_to_end(*printer, [&] {
            while (const Block block = input.next()) printer->print(CHN_EVENT_DATA, block.get());
        });
    });
}

} // namespace cli
