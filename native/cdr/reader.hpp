#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string_view>

namespace pawl::cdr {

/// The encapsulation header. Alignment counts from its end.
inline constexpr std::size_t kHeaderBytes = 4;
inline constexpr bool kLittleEndianHost = __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__;

/// Reads plain CDR of either byte order. A read past the end gives zero and turns `ok()` false for good.
class Reader {
 public:
  Reader(const std::uint8_t* bytes, std::size_t size) noexcept {
    ok_ = size >= kHeaderBytes && bytes[0] == 0 && bytes[1] <= 1;
    if (!ok_) return;
    swap_ = (bytes[1] == 1) != kLittleEndianHost;
    body_ = bytes + kHeaderBytes;
    size_ = size - kHeaderBytes;
  }

  [[nodiscard]] bool ok() const noexcept { return ok_; }

  template <typename T>
  T read() noexcept {
    T value{};
    const std::uint8_t* at = take(sizeof(T), sizeof(T));
    if (at == nullptr) return value;
    std::array<std::uint8_t, sizeof(T)> raw{};
    std::copy_n(at, sizeof(T), raw.begin());
    if (swap_) std::reverse(raw.begin(), raw.end());
    std::memcpy(&value, raw.data(), sizeof(T));
    return value;
  }

  /// A view into the message, without the closing NUL.
  std::string_view text() noexcept {
    const std::size_t length = read<std::uint32_t>();
    const std::uint8_t* at = take(length, 1);
    if (at == nullptr || length == 0) return {};
    return {reinterpret_cast<const char*>(at), length - 1};
  }

 private:
  const std::uint8_t* take(std::size_t count, std::size_t alignment) noexcept {
    const std::size_t start = (offset_ + alignment - 1) / alignment * alignment;
    ok_ = ok_ && start <= size_ && count <= size_ - start;
    if (!ok_) return nullptr;
    offset_ = start + count;
    return body_ + start;
  }

  const std::uint8_t* body_ = nullptr;
  std::size_t size_ = 0;
  std::size_t offset_ = 0;
  bool swap_ = false;
  bool ok_ = false;
};

}  // namespace pawl::cdr
