#include "native/diagnose.hpp"

#include "base/error.hpp"

#include <algorithm>
#include <array>

namespace chn {
namespace {

struct Signature {
    std::string_view magic;
    std::string_view verdict;
};

constexpr std::array<Signature, 13> signatures{{
    {"\x1F\x8B", "a gzip file; decompress it first"},
    {"\x28\xB5\x2F\xFD", "a zstd file; decompress it first"},
    {"\x04\x22\x4D\x18", "an lz4 file; decompress it first"},
    {"\xFD\x37zXZ", "an xz file; decompress it first"},
    {"BZh", "a bzip2 file; decompress it first"},
    {"PK\x03\x04", "a zip archive or a spreadsheet, not Native"},
    {"PAR1", "a Parquet file, not Native"},
    {"ARROW1", "an Arrow file, not Native"},
    {"\xFF\xFF\xFF\xFF", "an Arrow stream, not Native"},
    {"ORC\x0A", "an ORC file, not Native"},
    {"Obj\x01", "an Avro file, not Native"},
    {"\xFF\xFE", "UTF-16 text, such as CSV or what PowerShell's > makes of a binary file"},
    {"\xFE\xFF", "UTF-16 text, not Native"},
}};

bool looks_like_text(Bytes head) {
    const Bytes sample = head.first(std::min<size_t>(head.size(), 1024));
    return std::all_of(sample.begin(), sample.end(), [](uint8_t byte) {
        return byte >= ' ' || byte == '\t' || byte == '\n' || byte == '\r';
    });
}

bool looks_like_frame(Bytes head) {
    constexpr size_t method_at = 16;
    constexpr size_t header_size = 9;
    constexpr uint32_t largest_likely = 1U << 30;
    if (head.size() < method_at + header_size) return false;
    const uint8_t method = head[method_at];
    const auto stored = load<uint32_t>(&head[method_at + 1]);
    const auto plain = load<uint32_t>(&head[method_at + 5]);
    if (method == 0x02) return stored == plain + header_size;
    return (method == 0x82 || method == 0x90) && stored > header_size && stored < largest_likely &&
           plain < largest_likely;
}

// How well the bytes fit a shape, worst first.
enum class Fit : uint8_t { fails, no_block_yet, some_blocks, whole };

Fit try_shape(const StreamSample &sample, StreamShape shape) {
    // A wrong guess reads noise as counts, so it gets less room than the real reader.
    Limits limits = sample.limits;
    limits.max_block_bytes = std::min(limits.max_block_bytes, uint64_t{256} << 20);
    Bytes head = sample.head;
    Fit fit = Fit::no_block_yet;
    try {
        StreamReader reader(shape, limits, std::make_shared<Memory>());
        while (!head.empty()) {
            const MutableBytes space = reader.space();
            const size_t count = std::min(space.size(), head.size());
            copy_bytes(space.data(), head.data(), count);
            reader.commit(count);
            head = head.subspan(count);
            while (reader.next()) fit = Fit::some_blocks;
        }
        if (!sample.is_whole) return fit;
        reader.finish();
        return Fit::whole;
    } catch (const Error &) {
        return Fit::fails;
    }
}

// One revision of each layout that the bytes can tell apart.
struct Layout {
    Revision revision;
    std::string_view range;
};
constexpr std::array<Layout, 4> layouts{{
    {Revision(), "revision 0"},
    {Revision(Gate::column_defaults), "a revision from 1 to 54453"},
    {Revision(Gate::serialization_kinds), "a revision from 54454 to 54491"},
    {Revision(Gate::string_offsets), "revision 54492"},
}};

std::string better_shape(const StreamSample &sample, StreamShape shape) {
    Fit best = try_shape(sample, shape);
    std::string verdict;
    const auto consider = [&](StreamShape other, const std::string &description) {
        const Fit fit = try_shape(sample, other);
        if (fit <= best) return;
        best = fit;
        verdict = description;
    };
    for (const Layout &layout : layouts) {
        StreamShape other = shape;
        other.format.revision = layout.revision;
        consider(other, concat("it seems to be written at ", layout.range, "; set the revision"));
    }
    StreamShape other = shape;
    other.format.binary_types = !shape.format.binary_types;
    consider(other, concat("it seems to need binary_types=", int{other.format.binary_types}));
    other = shape;
    other.format.empty_dictionaries = !shape.format.empty_dictionaries;
    consider(other, concat("it seems to need empty_dictionaries=", int{other.format.empty_dictionaries}));
    return verdict;
}

} // namespace

std::string likely_cause(const StreamSample &sample, StreamShape shape) {
    const Bytes head = sample.head;
    if (looks_like_frame(head)) {
        if (!shape.framed) return "it seems to be in compression frames; read it as compressed";
    } else {
        for (const Signature &signature : signatures) {
            if (as_text(head).starts_with(signature.magic))
                return concat("this seems to be ", signature.verdict);
        }
        if (looks_like_text(head)) return "this seems to be text, such as CSV, TSV or JSON, not Native";
        if (shape.framed && try_shape(sample, {shape.format, false}) != Fit::fails) {
            return "it does not seem to be compressed; read it as plain";
        }
    }
    return better_shape(sample, shape);
}

} // namespace chn
