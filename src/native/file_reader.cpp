#include "native/file_reader.hpp"

#include "base/callback.hpp"
#include "native/diagnose.hpp"
#include "values/zone.hpp"

namespace chn {

FileReader::FileReader(FileReaderConfig config, ByteSource source)
    : config_(std::move(config)), source_(std::move(source)),
      memory_(std::make_shared<Memory>(config_.max_free_bytes, config_.allocator)),
      active_(std::in_place, memory_), stream_(config_.shape, config_.limits, memory_, config_.threads) {
    if (config_.time_zone.empty()) return;
    Zone::named(config_.time_zone); // an unknown one fails now, and not at the first time that is shown
    context_ = std::make_shared<const ValueContext>(ValueContext{config_.time_zone});
}

chn_status FileReader::next(BlockPtr &block) {
    if (failure_) std::rethrow_exception(failure_);
    try {
        return decode(block);
    } catch (Error &error) {
        if (error.status != CHN_ERR_CALLBACK) add_likely_cause(error);
        stop();
        throw;
    } catch (...) {
        stop();
        throw;
    }
}

chn_status FileReader::decode(BlockPtr &block) {
    while (!(block = stream_.next())) {
        if (at_end_) {
            stream_.finish();
            active_.reset();
            return CHN_DONE;
        }
        size_t count = 0;
        if (!fetch(stream_.space(), count)) return CHN_AGAIN;
        stream_.commit(count);
    }
    // Nobody else has the block yet.
    if (context_) std::const_pointer_cast<Block>(block)->set_context(context_);
    return CHN_OK;
}

// Returns false if the source has nothing yet.
bool FileReader::fetch(MutableBytes space, size_t &count) {
    if (source_.read == nullptr) {
        count = std::min(space.size(), source_.data.size() - fetched_);
        copy_bytes(space.data(), source_.data.subspan(fetched_).data(), count);
        at_end_ = count == 0;
    } else {
        const chn_status status = source_.read(source_.context.get(), space.data(), space.size(), &count);
        if (status == CHN_AGAIN) return false;
        at_end_ = status == CHN_DONE;
        if (at_end_) {
            count = 0;
            return true;
        }
        check_transfer("read", status, count, space.size());
        head_.append(space.first(std::min(count, diagnosed_bytes - head_.size())));
    }
    fetched_ += count;
    return true;
}

void FileReader::add_likely_cause(Error &error) const {
    const bool in_memory = source_.read == nullptr;
    const Bytes head =
        in_memory ? source_.data.first(std::min(source_.data.size(), diagnosed_bytes)) : head_.bytes();
    const bool is_whole = in_memory ? source_.data.size() == head.size() : at_end_ && fetched_ == head.size();
    const std::string cause = likely_cause({head, is_whole, config_.limits}, config_.shape);
    if (!cause.empty()) error.message = concat(cause, " (", error.message, ")");
}

void FileReader::stop() {
    failure_ = std::current_exception();
    active_.reset();
}

} // namespace chn
