#pragma once

// Standard output, or the file of INTO OUTFILE. A result that fails is left so that it cannot pass for whole.

#include "platform.hpp"
#include "statement.hpp"

namespace cli {

class Output {
public:
    Output();
    // The file is opened at the first write, so a query that fails at once leaves it alone.
    explicit Output(const Outfile &outfile);

    bool is_terminal() const { return is_terminal_; }
    // What is written to a pipe may come out on the terminal, through `head` or `less`.
    bool may_reach_terminal() const { return is_terminal_ || (file_ && file_->is_pipe()); }

    void begin_result(const Format &format);
    // Unbuffered, so that no failure can be missed at exit.
    void write(std::string_view bytes);
    void end_result();

    // One of these ends the output.
    void finish();
    void abandon();

private:
    void write_now(std::string_view bytes);
    void write_held_byte();
    std::string_view unfinished_row() const;
    bool undo_outfile();

    std::string path_; // empty for standard output
    File::Mode mode_ = File::Mode::truncate;
    std::unique_ptr<File> file_;
    uint64_t size_at_open_ = 0;
    bool is_terminal_ = false;

    Format format_;
    bool result_has_bytes_ = false;
    bool at_line_start_ = true;
    bool in_csv_quotes_ = false;
    // Binary formats have no end mark. With the last byte held back, even a killed process leaves them cut.
    std::string held_;
};

} // namespace cli
