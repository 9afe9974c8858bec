#include "native/block_writer.hpp"

#include "native/block_info.hpp"
#include "native/codec.hpp"

#include <unordered_map>

namespace chn {
namespace {

// The type as a peer of this revision knows it. Revision 0, the one of files, keeps LowCardinality.
TypePtr type_at_revision(const TypePtr &type, Format format) {
    const Revision revision = format.revision;
    if (type->kind == CHN_KIND_DATETIME && !revision.has(Gate::time_zone_in_datetime) &&
        !format.binary_types) {
        return simple_type(CHN_KIND_DATETIME);
    }
    if (revision.has(Gate::block_info) && !revision.has(Gate::low_cardinality)) {
        return without_low_cardinality(type);
    }
    return type;
}

std::string list_names(const Block &block) {
    constexpr size_t most_shown = 20;
    std::string list;
    for (size_t i = 0; i < block.names.size() && i < most_shown; i++) {
        list += concat(i == 0 ? "" : ", ", in_quotes(block.names[i]));
    }
    return block.names.size() > most_shown ? list + ", ..." : list;
}

} // namespace

Task<> write_block(Output &out, OutgoingBlock outgoing, Format format, Encodings encodings) {
    const Block &block = *outgoing.block;
    write_block_info(out, block.info, format.revision);
    out.varuint(block.columns.size());
    out.varuint(block.rows);
    for (size_t i = 0; i < block.columns.size(); i++) {
        // An owner for each column, so that what was derived from one goes once it has been sent.
        Writing writing{out, format, encodings, std::make_shared<Writing::Owner>()};
        writing.owner->block = outgoing.block;
        const bool from_schema = !outgoing.types.empty();
        const TypePtr type =
            type_at_revision(from_schema ? outgoing.types[i] : block.columns[i].type, format);
        out.string(block.names[i]);
        write_type(writing, *type,
                   from_schema && !type->source_text.empty() ? type->source_text : type->name());
        try {
            co_await write_column(writing, block.columns[i], *type);
        } catch (Error &error) {
            error.message = concat("column ", in_quotes(block.names[i]), ": ", error.message);
            throw;
        }
    }
}

Task<> write_framed_block(Output &wire, FrameWriter &frames, OutgoingBlock outgoing, Format format,
                          Encodings encodings) {
    Task<> block = write_block(frames.plain(), std::move(outgoing), format, encodings);
    co_await frames.drive(wire, block);
    block.take();
}

void write_empty_block(Output &out, Format format) {
    write_block_info(out, {}, format.revision);
    out.varuint(0);
    out.varuint(0);
}

OutgoingBlock match_schema(BlockPtr block, const Block &schema) {
    std::unordered_map<std::string_view, TypePtr> unmatched;
    for (size_t i = 0; i < schema.columns.size(); i++) unmatched[schema.names[i]] = schema.columns[i].type;

    OutgoingBlock outgoing{std::move(block), {}};
    for (size_t i = 0; i < outgoing.block->columns.size(); i++) {
        const std::string &name = outgoing.block->names[i];
        const auto found = unmatched.find(name);
        if (found == unmatched.end()) {
            fail(CHN_ERR_TYPE, "the block has a column ", in_quotes(name), ", but the insert takes ",
                 list_names(schema));
        }
        if (!found->second) fail(CHN_ERR_TYPE, "the block has the column ", in_quotes(name), " twice");
        const TypePtr &given = outgoing.block->columns[i].type;
        const Type &wanted = *found->second;
        if (!interchangeable(*given, wanted) && !interchangeable(*without_low_cardinality(given), wanted)) {
            fail(CHN_ERR_TYPE, "column ", in_quotes(name), " has the type ", in_quotes(given->name()),
                 ", but the insert takes ", in_quotes(wanted.name()));
        }
        outgoing.types.push_back(std::move(found->second));
    }
    for (const std::string &name : schema.names) {
        if (!unmatched[name]) continue;
        fail(CHN_ERR_TYPE, "the block lacks the column ", in_quotes(name),
             "; to have the server fill in its default, leave it out of the insert's columns");
    }
    return outgoing;
}

} // namespace chn
