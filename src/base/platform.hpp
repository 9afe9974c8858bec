#pragma once

// The little that the folders below os/ need from the operating system. os/platform.cpp defines it, so that a
// port changes that folder alone. All of it is thread-safe.

#include "base/bytes.hpp"

#include <functional>
#include <string>
#include <thread>

namespace chn {

// Advice on memory that is about to be filled, which the system may ignore.
void advise_huge_pages(MutableBytes memory) noexcept;
void map_pages_now(MutableBytes memory) noexcept;

// Zeroes memory from operator new by giving its pages back, so that they cost nothing until they are written.
void discard_pages(MutableBytes memory) noexcept;

// A steady clock that may be some milliseconds behind, and is cheap enough to read for every row.
int64_t coarse_clock_ms() noexcept;

int64_t process_id() noexcept;

// Before cctz loads a zone, for a system that has no tzdata of its own.
void prepare_zone_data();

// A thread that the host's signals are never delivered to.
std::thread start_thread(std::function<void()> work);

// The 4 or 16 bytes of an IP address; empty for other text.
std::string ip_address_bytes(const std::string &text);

} // namespace chn
