#include "output.hpp"

#include "strings.hpp"

#include <filesystem>

namespace cli {
namespace {

File::Mode mode_of(const Outfile &file) {
    if (file.path.empty()) throw Failure("INTO OUTFILE takes the name of a file, in single quotes");
    for (const std::string_view extension : {".gz", ".zst", ".xz", ".bz2", ".lz4", ".br", ".zip"}) {
        if (lower_case(file.path).ends_with(extension))
            throw Failure("INTO OUTFILE cannot compress: pipe the output to gzip or zstd");
    }
    File::Mode mode = File::Mode::create;
    for (const std::string &option : file.options) {
        if (option != "APPEND" && option != "TRUNCATE")
            throw Failure("INTO OUTFILE does not take " + option + ": pipe the output to tee, gzip or zstd");
        if (mode != File::Mode::create) throw Failure("INTO OUTFILE takes APPEND or TRUNCATE, but not both");
        mode = option == "APPEND" ? File::Mode::append : File::Mode::truncate;
    }
    if (mode == File::Mode::create && std::filesystem::exists(file_path(file.path)))
        throw Failure(file.path + " exists: add APPEND or TRUNCATE to INTO OUTFILE");
    return mode;
}

} // namespace

Output::Output() : file_(new File(File::standard_output())), is_terminal_(file_->is_terminal()) {}

Output::Output(const Outfile &outfile) : path_(outfile.path), mode_(mode_of(outfile)) {}

void Output::begin_result(const Format &format) {
    if (format.is_native() && is_terminal_) throw Failure("Native is binary: send it to a file or a pipe");
    format_ = format;
}

void Output::write(std::string_view bytes) {
    if (bytes.empty()) return;
    result_has_bytes_ = true;
    const bool is_binary = format_.syntax == Syntax::native || format_.syntax == Syntax::opaque;
    if (!is_binary || is_terminal_) {
        if (!held_.empty()) write_held_byte();
        return write_now(bytes);
    }
    // In one write, since the held byte alone may complete a block.
    held_.append(bytes);
    write_now(std::string_view(held_).substr(0, held_.size() - 1));
    held_.erase(0, held_.size() - 1);
}

void Output::write_now(std::string_view bytes) {
    if (!file_) {
        file_ = std::make_unique<File>(path_, mode_);
        size_at_open_ = file_->size().value_or(0);
    }
    while (!bytes.empty()) {
        const size_t count = file_->write(bytes);
        if (format_.syntax == Syntax::csv && std::ranges::count(bytes.substr(0, count), '"') % 2 != 0)
            in_csv_quotes_ = !in_csv_quotes_;
        at_line_start_ = bytes[count - 1] == '\n';
        bytes.remove_prefix(count);
    }
}

void Output::write_held_byte() {
    write_now(held_);
    held_.clear();
}

// The Native results of a script make one stream, which is not whole before the last.
void Output::end_result() {
    if (!format_.is_native()) write_held_byte();
    result_has_bytes_ = false;
}

void Output::finish() {
    write_held_byte();
    file_->close();
}

// What no reader takes for the end of the data. The text before it may stop anywhere.
std::string_view Output::unfinished_row() const {
    if (!held_.empty()) return {};
    if (format_.is_native()) return "\1";
    if (!result_has_bytes_) return {};
    switch (format_.syntax) {
    case Syntax::tsv: return at_line_start_ ? "\\" : "\n\\";
    case Syntax::csv: return in_csv_quotes_ ? "" : at_line_start_ ? "\"" : "\n\"";
    case Syntax::json_objects: return "{";
    case Syntax::json_arrays: return "[";
    default: return {};
    }
}

// Returns false if the file cannot be put back as it was.
bool Output::undo_outfile() {
    std::error_code failure;
    if (mode_ == File::Mode::truncate) return false;
    if (mode_ == File::Mode::append) {
        std::filesystem::resize_file(file_path(path_), size_at_open_, failure);
        return !failure;
    }
    file_.reset();
    std::filesystem::remove(file_path(path_), failure);
    return true;
}

void Output::abandon() {
    if (!file_ || is_terminal_ || undo_outfile()) return;
    if (const std::string_view mark = unfinished_row(); !mark.empty()) file_->try_to_write(mark);
}

} // namespace cli
