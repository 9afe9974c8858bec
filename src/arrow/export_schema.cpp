#include "arrow/field.hpp"
#include "arrow/metadata.hpp"

namespace chn::arrow {
namespace {

struct SchemaNode {
    std::string format;
    std::string name;
    std::string metadata;
    std::vector<Owned<ArrowSchema>> children;
    std::vector<ArrowSchema *> child_pointers;
    Owned<ArrowSchema> dictionary;
};

Owned<ArrowSchema> publish_schema(std::unique_ptr<SchemaNode> node, bool nullable) {
    for (Owned<ArrowSchema> &child : node->children) node->child_pointers.push_back(child.get());
    ArrowSchema schema{};
    schema.format = node->format.c_str();
    schema.name = node->name.c_str();
    schema.metadata = node->metadata.empty() ? nullptr : node->metadata.data();
    schema.flags = nullable ? ARROW_FLAG_NULLABLE : 0;
    schema.n_children = static_cast<int64_t>(node->children.size());
    schema.children = node->child_pointers.data();
    schema.dictionary = node->dictionary ? node->dictionary.get() : nullptr;
    schema.release = release_private<SchemaNode>;
    schema.private_data = node.release();
    return Owned(schema);
}

std::string metadata_of(const Field &field, bool with_type) {
    Metadata entries;
    const std::string type_name = with_type ? arrow_name(field.type->name()) : "";
    if (with_type) entries.emplace_back(type_key, type_name);
    if (field.form == Form::encoded) entries.emplace_back(encoding_key, "binary");
    if (field.form == Form::uuid) {
        entries.emplace_back(extension_key, uuid_extension);
        entries.emplace_back(extension_metadata_key, "");
    }
    return entries.empty() ? "" : encode_metadata(entries);
}

// A column's type name holds those of all its parts, so only columns have one.
Owned<ArrowSchema> schema_of(const Field &field, bool is_column) {
    auto node = std::make_unique<SchemaNode>();
    node->format = field.format;
    node->name = field.name;
    node->metadata = metadata_of(field, is_column);
    for (const Field &child : field.children) node->children.push_back(schema_of(child, !field.type));
    if (field.form == Form::dictionary || field.form == Form::enum_labels) {
        auto keys = std::make_unique<SchemaNode>();
        keys->format = std::string(field.strings_format());
        node->dictionary = publish_schema(std::move(keys), false);
    }
    return publish_schema(std::move(node), field.nullable);
}

} // namespace

Owned<ArrowSchema> export_schema(const Field &field) {
    return schema_of(field, false);
}

} // namespace chn::arrow
