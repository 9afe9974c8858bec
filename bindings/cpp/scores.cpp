#include <chnative/chnative.hpp>

#include <iostream>

struct Score {
    std::string name;
    uint64_t score;
    CHNATIVE_FIELDS(name, score)
};

int main(int argc, char **argv) {
    chnative::Connection conn(argc > 1 ? argv[1] : "clickhouse://localhost");
    conn.execute("CREATE TEMPORARY TABLE scores (name String, score UInt64)");
    conn.insert_rows("scores", std::vector<Score>{{"low", 10}, {"middle", 20}, {"high", 30}});
    for (const Score &row : conn.query("SELECT * FROM scores WHERE score > ?", 15).rows<Score>()) {
        std::cout << row.name << ' ' << row.score << '\n';
    }
}
