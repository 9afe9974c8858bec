#include "http/framing.hpp"

#include "base/callback.hpp"
#include "guard.hpp"
#include "options_handle.hpp"

using namespace chn;
using namespace chn::capi;

namespace {

Framing required_framing(const char *content_type) {
    const std::string_view text = text_argument(content_type, CHN_CSTR, "content_type");
    const Framing framing = framing_of_content_type(text);
    if (framing == Framing::none) {
        fail(CHN_ERR_UNSUPPORTED, "the Content-Type ", in_quotes(text), " names no framing format");
    }
    return framing;
}

} // namespace

struct chn_packet_reader {
    chn_packet_reader(Framing framing, const Limits &limits, chn_read_fn read_function, void *read_context)
        : decoder(framing, limits), read(read_function), context(read_context) {}

    // CHN_OK means that a packet is whole.
    chn_status advance() {
        for (;;) {
            const FramingDecoder::Outcome outcome = decoder.decode(text, payload);
            if (outcome == FramingDecoder::Outcome::packet) return CHN_OK;
            if (outcome == FramingDecoder::Outcome::payload) continue;
            if (ended) {
                decoder.finish(text);
                return CHN_DONE;
            }
            const MutableBytes space = text.claim(Input::modest_read);
            size_t count = 0;
            const chn_status status = read(context, space.data(), space.size(), &count);
            if (status == CHN_AGAIN) return CHN_AGAIN;
            ended = status == CHN_DONE;
            if (ended) continue;
            check_transfer("read", status, count, space.size());
            text.commit_claim(count);
        }
    }

    FramingDecoder decoder;
    chn_read_fn read;
    void *context;
    Input text;
    Input payload;
    bool ended = false;
    std::exception_ptr failure;
};

struct chn_packet_writer {
    Framing framing;
    std::string encoded = {};
};

chn_status chn_packet_reader_new(const chn_options *options, const char *content_type, chn_read_fn read,
                                 void *context, chn_packet_reader **reader, chn_error **error) {
    return guard(error, [&] {
        chn_packet_reader *&made = output(reader, "reader");
        required(read, "read");
        const Limits limits = options != nullptr ? options->options.limits : Limits();
        made = new chn_packet_reader(required_framing(content_type), limits, read, context);
    });
}

chn_status chn_packet_reader_next(chn_packet_reader *reader, chn_packet_kind *kind, const char **data,
                                  size_t *size, chn_error **error) {
    return guard(error, [&]() -> chn_status {
        output(kind, "kind");
        output(data, "data");
        output(size, "size");
        if (required(reader, "reader").failure) std::rethrow_exception(reader->failure);
        try {
            if (const chn_status status = reader->advance(); status != CHN_OK) return status;
            const chn_packet_kind found = reader->decoder.kind();
            if (found == CHN_PACKET_EXCEPTION)
                reader->failure = std::make_exception_ptr(reader->decoder.exception());
            // Consumed bytes stay in place until more are added.
            const std::string_view content =
                holds_payload(found) ? as_text(reader->payload.bytes()) : reader->decoder.json();
            reader->payload.consume(reader->payload.available());
            *kind = found;
            *data = content.empty() ? "" : content.data();
            *size = content.size();
            return CHN_OK;
        } catch (const std::exception &) {
            reader->failure = std::current_exception();
            throw;
        }
    });
}

void chn_packet_reader_free(chn_packet_reader *reader) {
    delete reader;
}

chn_status chn_packet_writer_new(const char *content_type, chn_packet_writer **writer, chn_error **error) {
    return guard(error, [&] {
        chn_packet_writer *&made = output(writer, "writer");
        made = new chn_packet_writer{required_framing(content_type)};
    });
}

chn_status chn_packet_writer_encode(chn_packet_writer *writer, chn_packet_kind kind, const char *data,
                                    size_t size, const char **encoded, size_t *encoded_size,
                                    chn_error **error) {
    return guard(error, [&] {
        output(encoded, "encoded");
        output(encoded_size, "encoded_size");
        if (kind < CHN_PACKET_DATA || kind > CHN_PACKET_EXCEPTION)
            fail(CHN_ERR_MISUSE, kind, " is not a kind of packet");
        std::string text;
        append_packet(text, required(writer, "writer").framing, kind, text_argument(data, size, "data"));
        writer->encoded = std::move(text);
        *encoded = text_result(&writer->encoded, encoded_size);
    });
}

void chn_packet_writer_free(chn_packet_writer *writer) {
    delete writer;
}
