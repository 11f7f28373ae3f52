#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstring>
#include <string>
#include <type_traits>
#include <vector>

namespace pawl {

/// Carries the reflex's state out as named numbers, or back in. It allocates, so it is no part of a step.
/// Recordings store the names, the layout of each value and the order of each enum: add to them, but change none.
class Memory {
 public:
  Memory() = default;
  Memory(const Memory&) = delete;
  Memory(Memory&&) = delete;
  Memory& operator=(const Memory&) = delete;
  Memory& operator=(Memory&&) = delete;
  virtual ~Memory() = default;

  /// Reads the numbers, or overwrites them without changing how many there are.
  virtual void exchange(const std::string& name, std::vector<double>& numbers) = 0;

  /// For a value that is made of doubles alone.
  template <typename T>
  void doubles(const std::string& name, T& value) {
    static_assert(std::is_trivially_copyable_v<T> && alignof(T) == alignof(double));
    std::vector<double> numbers(sizeof(T) / alignof(double));
    std::memcpy(numbers.data(), &value, sizeof(T));
    exchange(name, numbers);
    std::memcpy(static_cast<void*>(&value), numbers.data(), sizeof(T));
  }

  /// For a count, an enum or a flag. What comes in is kept in range, since it may index an array.
  template <typename T>
  void whole(const std::string& name, T& value, T most, T least = T{}) {
    auto number = static_cast<double>(value);
    doubles(name, number);
    number = std::clamp(std::isnan(number) ? 0 : number, static_cast<double>(least), static_cast<double>(most));
    value = static_cast<T>(static_cast<std::size_t>(number));
  }

  void flag(const std::string& name, bool& value) { whole(name, value, true); }
};

}  // namespace pawl
