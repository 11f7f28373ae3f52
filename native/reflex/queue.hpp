#pragma once

#include <array>
#include <atomic>
#include <cstddef>

namespace pawl {

/// A bounded queue between one writer and one reader, which may be on different threads. Items are used in place.
template <typename Item, std::size_t Capacity>
class Queue {
 public:
  /// Writer: the slot to fill before `push`, or null when the queue is full.
  [[nodiscard]] Item* back() noexcept {
    const std::size_t written = written_.load(std::memory_order_relaxed);
    return written - read_.load(std::memory_order_acquire) == Capacity ? nullptr : &items_[written % Capacity];
  }

  void push() noexcept { written_.store(written_.load(std::memory_order_relaxed) + 1, std::memory_order_release); }

  /// Reader: the oldest item, valid until `pop`, or null when the queue is empty.
  [[nodiscard]] const Item* front() const noexcept {
    const std::size_t read = read_.load(std::memory_order_relaxed);
    return read == written_.load(std::memory_order_acquire) ? nullptr : &items_[read % Capacity];
  }

  void pop() noexcept { read_.store(read_.load(std::memory_order_relaxed) + 1, std::memory_order_release); }

  /// Reader: whether any waiting item passes the test.
  template <typename Test>
  [[nodiscard]] bool any(const Test& test) const noexcept {
    const std::size_t written = written_.load(std::memory_order_acquire);
    for (std::size_t index = read_.load(std::memory_order_relaxed); index != written; ++index) {
      if (test(items_[index % Capacity])) return true;
    }
    return false;
  }

  /// Writer: at least this many more items fit.
  [[nodiscard]] std::size_t room() const noexcept {
    return Capacity - (written_.load(std::memory_order_relaxed) - read_.load(std::memory_order_acquire));
  }

 private:
  std::array<Item, Capacity> items_{};
  std::atomic<std::size_t> written_{0};
  std::atomic<std::size_t> read_{0};
};

}  // namespace pawl
