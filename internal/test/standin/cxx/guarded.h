// Memory that notices accesses beyond its ends.
#pragma once
#include <sys/mman.h>

#include "device.h"

namespace standin {

// Guarded is poisoned memory between inaccessible pages. It ends as close to
// them as its alignment allows; intact tells whether the margins were written.
class Guarded {
 public:
  Guarded(size_t size, size_t alignment) : size_(size), open_(roundUp(size, page)) {
    mapping_ = static_cast<char*>(mmap(nullptr, open_ + 2 * guard, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
    mprotect(mapping_ + guard, open_, PROT_READ | PROT_WRITE);
    memset(mapping_ + guard, poison, open_);
    begin_ = mapping_ + guard + open_ - roundUp(size, alignment);
  }
  Guarded(Guarded&& from)
      : size_(from.size_), open_(from.open_), mapping_(std::exchange(from.mapping_, nullptr)), begin_(from.begin_) {}
  ~Guarded() {
    if (mapping_) munmap(mapping_, open_ + 2 * guard);
  }

  char* begin() const { return begin_; }
  char* end() const { return begin_ + size_; }
  size_t size() const { return size_; }
  bool intact() const { return poisoned(mapping_ + guard, begin()) && poisoned(end(), mapping_ + guard + open_); }

 private:
  static constexpr size_t page = 4096, guard = 1 << 20;

  static size_t roundUp(size_t n, size_t unit) { return (n + unit - 1) / unit * unit; }
  static bool poisoned(const char* from, const char* to) {
    return from == to || (*from == char(poison) && memcmp(from, from + 1, to - from - 1) == 0);
  }

  size_t size_, open_;
  char *mapping_, *begin_;
};

}  // namespace standin
