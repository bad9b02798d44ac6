// Streams whose work runs as late as CUDA allows: only when something waits for it.
#pragma once
#include <stdint.h>

#include <deque>
#include <functional>
#include <memory>

namespace standin {

class Queue {
 public:
  void push(std::function<void()> work) { pending_.push_back(std::move(work)); }
  size_t pending() const { return pending_.size(); }

  // A position counts the work that was pushed before it.
  uint64_t done() const { return done_; }
  uint64_t end() const { return done_ + pending_.size(); }

  void runTo(uint64_t position) {
    while (done_ < position) {
      auto work = std::move(pending_.front());
      pending_.pop_front();
      done_++;
      work();
    }
  }

 private:
  std::deque<std::function<void()>> pending_;
  uint64_t done_ = 0;
};

// A Mark stands for the work that a queue held at some moment.
struct Mark {
  std::shared_ptr<Queue> queue;
  uint64_t position = 0;

  static Mark endOf(const std::shared_ptr<Queue>& queue) { return {queue, queue->end()}; }

  bool reached() const { return !queue || queue->done() >= position; }
  void wait() const {
    if (queue) queue->runTo(position);
  }

  // poll answers as reached does, then does half of what is left, so that a
  // loop of polls ends soon but not at once.
  bool poll() const {
    if (reached()) return true;
    queue->runTo((queue->done() + position + 1) / 2);
    return false;
  }
};

}  // namespace standin
