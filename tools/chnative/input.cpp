#include "input.hpp"

#include "strings.hpp"

namespace cli {
namespace {

constexpr size_t bytes_per_read = size_t{128} << 10;

bool has_compressed_extension(const std::string &path) {
    return lower_case(path).ends_with(".gz") || lower_case(path).ends_with(".zst");
}

struct Signature {
    std::string_view start;
    const char *verdict;
};

constexpr Signature not_text[] = {
    {"\xFF\xFE", "UTF-16 text; save it as UTF-8"},
    {"\xFE\xFF", "UTF-16 text; save it as UTF-8"},
    {"PK\x03\x04", "a zip archive or a spreadsheet; save it as CSV"},
    {"\xD0\xCF\x11\xE0", "a spreadsheet; save it as CSV"},
    {"\xFD\x37zXZ", "an xz file; decompress it first"},
    {"BZh91AY&SY", "a bzip2 file; decompress it first"},
    {"\x04\x22\x4D\x18", "an lz4 file; decompress it first"},
    {"PAR1\x15", "a Parquet file, not text"},
};

} // namespace

InputFile::InputFile(const std::string &path, Decompress decompress)
    : file_(path == "-" ? File::standard_input() : File(path, File::Mode::read)),
      must_inspect_(decompress == Decompress::by_content ||
                    (decompress == Decompress::by_extension && has_compressed_extension(path))) {}

size_t InputFile::read_stored(std::span<char> buffer) {
    const size_t count = file_.read(buffer);
    position_ += count;
    return count;
}

// Returns false if there is nothing more.
bool InputFile::refill(size_t least) {
    stored_.resize(bytes_per_read);
    size_t size = 0;
    for (size_t count = 1; count != 0 && size < least; size += count)
        count = read_stored(std::span(stored_).subspan(size));
    unread_ = {stored_.data(), size};
    return size != 0;
}

size_t InputFile::read(std::span<char> buffer) {
    constexpr size_t signature_size = 4;
    if (must_inspect_ && refill(signature_size)) decompressor_ = decompressor_for(unread_);
    must_inspect_ = false;
    if (!decompressor_) {
        const size_t count = unread_.copy(buffer.data(), buffer.size());
        unread_.remove_prefix(count);
        return count != 0 ? count : read_stored(buffer);
    }
    do {
        try {
            if (const size_t count = decompressor_->step(unread_, buffer)) return count;
        } catch (const Failure &failure) {
            throw Failure(name() + ": " + failure.what());
        }
    } while (!unread_.empty() || refill(1));
    if (!decompressor_->is_between_members()) throw Failure(name() + ": the compressed data is cut short");
    return 0;
}

bool InputFile::append_to(std::string &text, size_t size) {
    size_t filled = text.size();
    text.resize(filled + size);
    while (filled < text.size()) {
        const size_t count = read(std::span(text).subspan(filled));
        if (count == 0) {
            text.resize(filled);
            return false;
        }
        filled += count;
    }
    return true;
}

void check_is_text(const InputFile &file, std::string_view head) {
    for (const Signature &signature : not_text) {
        if (head.starts_with(signature.start))
            throw Failure(file.name() + ": this seems to be " + signature.verdict);
    }
}

std::string read_text_file(const std::string &path, size_t limit) {
    InputFile file(path, Decompress::by_content);
    std::string text;
    while (text.size() <= limit && file.append_to(text, bytes_per_read)) {
    }
    if (text.size() > limit)
        throw Failure(file.name() + " is longer than " + std::to_string(limit >> 20) + " MiB");
    check_is_text(file, text);
    if (text.starts_with(byte_order_mark)) text.erase(0, byte_order_mark.size());
    return text;
}

NativeInput::NativeInput(InputFile &file, const chn_options *options)
    : file_(file), reader_(make<Reader>(chn_reader_new, options, read, nullptr, this)) {}

Block NativeInput::next() {
    return guard_.around([&] {
        try {
            return make<Block>(chn_reader_next, reader_.get());
        } catch (const Failure &failure) {
            throw Failure(file_.name() + ": " + failure.what());
        }
    });
}

chn_status NativeInput::read(void *context, void *buffer, size_t capacity, size_t *count) {
    auto &self = *static_cast<NativeInput *>(context);
    return self.guard_.inside([&] {
        *count = self.file_.read({static_cast<char *>(buffer), capacity});
        return *count == 0 ? CHN_DONE : CHN_OK;
    });
}

} // namespace cli
