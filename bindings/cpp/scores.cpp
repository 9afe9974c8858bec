#include <chnative/chnative.hpp>

#include <iostream>

int main(int argc, char **argv) try {
    if (argc != 2) return 2;
    chnative::Connection conn(argv[1]);
    conn.execute("CREATE TEMPORARY TABLE scores (name String, score UInt64)");

    chnative::Insert insert = conn.insert("scores", {"name", "score"});
    chnative::Builder builder(insert.header());
    builder.add_row("low", 10);
    builder.add_row("middle", 20);
    builder.add_row("high", 30);
    insert.write(builder.finish());
    insert.finish();

    chnative::Query query("SELECT name, score FROM scores WHERE score > {least:UInt64}");
    for (const chnative::Block &block : conn.query(query.param("least", "15"))) {
        const std::span<const uint64_t> scores = block[1].values<uint64_t>();
        for (size_t row = 0; const std::string_view name : block[0].strings()) {
            std::cout << name << ' ' << scores[row++] << '\n';
        }
    }
} catch (const std::exception &error) {
    std::cerr << error.what() << '\n';
    return 1;
}
