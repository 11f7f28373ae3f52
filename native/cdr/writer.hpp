#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string_view>

#include "reader.hpp"

namespace pawl::cdr {

/// Writes plain CDR in the host's byte order into the caller's memory.
class Writer {
 public:
  Writer(std::uint8_t* bytes, std::size_t capacity) noexcept : bytes_(bytes), capacity_(capacity) {
    const std::array<std::uint8_t, kHeaderBytes> header{0, kLittleEndianHost ? 1 : 0, 0, 0};
    append(header.data(), kHeaderBytes);
  }

  /// The message's length, or zero if it did not fit.
  [[nodiscard]] std::size_t size() const noexcept { return fits_ ? size_ : 0; }

  template <typename T>
  void write(T value) noexcept {
    constexpr std::array<std::uint8_t, sizeof(T)> kPadding{};
    append(kPadding.data(), (sizeof(T) - (size_ - kHeaderBytes) % sizeof(T)) % sizeof(T));
    append(&value, sizeof(T));
  }

  void length(std::size_t count) noexcept { write(static_cast<std::uint32_t>(count)); }

  void text(std::string_view value) noexcept {
    length(value.size() + 1);
    append(value.data(), value.size());
    write<std::uint8_t>(0);
  }

  void doubles(const double* values, std::size_t count) noexcept {
    length(count);
    if (count == 0) return;
    // The first aligns the rest.
    write(values[0]);
    append(values + 1, (count - 1) * sizeof(double));
  }

 private:
  void append(const void* from, std::size_t count) noexcept {
    fits_ = fits_ && count <= capacity_ - size_;
    if (!fits_ || count == 0) return;
    std::memcpy(bytes_ + size_, from, count);
    size_ += count;
  }

  std::uint8_t* bytes_;
  std::size_t capacity_;
  std::size_t size_ = 0;
  bool fits_ = true;
};

}  // namespace pawl::cdr
