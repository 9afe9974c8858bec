/* Decodes a Native stream from standard input whole, byte by byte, in random pieces and cut short, and fails
 * unless all agree. The arguments are the reader's options, as names and values. Prints the number of rows.
 */
#include <chnative/chnative.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_INPUT = 16 << 20, MOST_BLOCKS = 1000, EVERY_CUT_UP_TO = 1500, CUTS_BEYOND = 12 };

struct source {
    size_t size;    /* where the stream ends */
    size_t arrived; /* how much of it can be read so far */
    size_t position;
};

struct decoding {
    chn_status status;
    size_t blocks;
    size_t rows;
    uint64_t digest;
    size_t block_ends[MOST_BLOCKS]; /* the bytes that had arrived when each block came out */
};

static char input[MOST_INPUT];
static chn_options *options;

static void require(int holds, const char *what, size_t number) {
    if (holds) return;
    fprintf(stderr, "%s (%zu)\n", what, number);
    exit(1);
}

static chn_status read_arrived(void *context, void *buffer, size_t capacity, size_t *count) {
    struct source *source = context;
    if (source->position == source->size) return CHN_DONE;
    if (source->position == source->arrived) return CHN_AGAIN;
    *count = source->arrived - source->position < capacity ? source->arrived - source->position : capacity;
    memcpy(buffer, input + source->position, *count);
    source->position += *count;
    return CHN_OK;
}

static chn_status no_offset(void *context, const char *zone, int64_t unix_seconds, int32_t *offset) {
    (void)context, (void)zone, (void)unix_seconds;
    *offset = 0;
    return CHN_OK;
}

static void digest_bytes(uint64_t *digest, const char *bytes, size_t size) {
    for (size_t i = 0; i < size; i++) *digest = (*digest ^ (unsigned char)bytes[i]) * 0x100000001B3;
}

/* The text has the values, and the encoding has the names, the types and what lies under a NULL. */
static void digest_block(uint64_t *digest, const chn_block *block) {
    chn_formatter *formatter = NULL;
    chn_writer *writer = NULL;
    const char *bytes = NULL;
    size_t size = 0;
    require(chn_formatter_new(CHN_TEXT_TSV, no_offset, NULL, &formatter, NULL) == CHN_OK &&
                chn_formatter_rows(formatter, block, 0, chn_block_rows(block), &bytes, &size, NULL) == CHN_OK,
            "a block has no text", 0);
    digest_bytes(digest, bytes, size);
    require(chn_writer_new(options, NULL, NULL, &writer, NULL) == CHN_OK &&
                chn_writer_write(writer, block, NULL) == CHN_OK,
            "a block cannot be written", 0);
    bytes = chn_writer_take(writer, &size);
    digest_bytes(digest, bytes, size);
    chn_writer_free(writer);
    chn_formatter_free(formatter);
}

/* Decodes the first `size` bytes, which arrive in pieces of 1 to `longest_piece`, or with 0 all at once. */
static struct decoding decode(size_t size, size_t longest_piece) {
    struct source source = {size, longest_piece == 0 ? size : 0, 0};
    struct decoding result = {0};
    chn_reader *reader = NULL;
    require(chn_reader_new(options, read_arrived, NULL, &source, &reader, NULL) == CHN_OK, "no reader", 0);
    do {
        chn_block *block = NULL;
        result.status = chn_reader_next(reader, &block, NULL);
        if (result.status == CHN_AGAIN) {
            require(longest_piece != 0 && source.position == source.arrived && source.arrived < size,
                    "a needless wait", source.position);
            source.arrived += 1 + (size_t)rand() % longest_piece;
            if (source.arrived > size) source.arrived = size;
        } else if (result.status == CHN_OK) {
            require(result.blocks < MOST_BLOCKS, "too many blocks", result.blocks);
            result.block_ends[result.blocks++] = source.arrived;
            result.rows += chn_block_rows(block);
            digest_block(&result.digest, block);
            chn_block_free(block);
        }
    } while (result.status == CHN_OK || result.status == CHN_AGAIN);
    chn_reader_free(reader);
    return result;
}

static void require_same(const struct decoding *whole, const struct decoding *split, size_t longest_piece) {
    require(split->status == CHN_DONE && split->blocks == whole->blocks && split->digest == whole->digest,
            "the result differs in pieces of at most", longest_piece);
}

static void check_cut(const struct decoding *bytewise, size_t size) {
    size_t complete = 0;
    while (complete < bytewise->blocks && bytewise->block_ends[complete] <= size) complete++;
    const int between_blocks = size == 0 || (complete > 0 && bytewise->block_ends[complete - 1] == size);
    const struct decoding cut = decode(size, 0);
    require(cut.blocks == complete, "a cut stream gave the wrong blocks", size);
    require(cut.status == (between_blocks ? CHN_DONE : CHN_ERR_FORMAT), "a cut stream had the wrong end",
            size);
}

int main(int argc, char **argv) {
    require(chn_options_new(NULL, &options, NULL) == CHN_OK, "no options", 0);
    for (int i = 1; i + 1 < argc; i += 2)
        require(chn_options_set(options, argv[i], argv[i + 1], CHN_CSTR, NULL) == CHN_OK, "a bad option", i);
    const size_t size = fread(input, 1, sizeof input, stdin);

    const struct decoding whole = decode(size, 0);
    require(whole.status == CHN_DONE, "the whole stream does not decode", size);
    /* Here every proper prefix of a block is seen to ask for more. */
    const struct decoding bytewise = decode(size, 1);
    require_same(&whole, &bytewise, 1);
    require(size == 0 || bytewise.block_ends[bytewise.blocks - 1] == size, "the last block came early", size);
    for (size_t longest_piece = 7; longest_piece < 100000; longest_piece *= 23) {
        const struct decoding split = decode(size, longest_piece);
        require_same(&whole, &split, longest_piece);
    }

    for (size_t cut = 0; cut < size && cut < EVERY_CUT_UP_TO; cut++) check_cut(&bytewise, cut);
    if (size > EVERY_CUT_UP_TO) {
        check_cut(&bytewise, size - 1);
        for (int i = 0; i < CUTS_BEYOND; i++) check_cut(&bytewise, (size_t)rand() % size);
    }
    printf("%zu\n", whole.rows);
    chn_options_free(options);
    return 0;
}
