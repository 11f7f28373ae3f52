#pragma once

#include <cstring>

// Eight floats at a time, in the compiler's portable vectors. No path fuses a multiply with an add or reorders a sum,
// so every processor gives the same bits.
#if defined(__x86_64__) && defined(__GLIBC__) && !defined(__clang__)
#define PAWL_VECTORISED __attribute__((target_clones("avx2", "default")))
#else
#define PAWL_VECTORISED
#endif
#define PAWL_INLINE inline __attribute__((always_inline))

// The functions that pass vectors are always inlined, so their calling convention is never used.
#pragma GCC diagnostic ignored "-Wpsabi"

namespace pawl::vision {

constexpr int kLanes = 8;
using Lanes = float __attribute__((vector_size(kLanes * sizeof(float))));

PAWL_INLINE Lanes load(const float* from) {
  Lanes lanes;
  std::memcpy(&lanes, from, sizeof lanes);
  return lanes;
}

PAWL_INLINE void store(float* to, const Lanes& lanes) { std::memcpy(to, &lanes, sizeof lanes); }

PAWL_INLINE float sum(const Lanes& v) { return ((v[0] + v[4]) + (v[2] + v[6])) + ((v[1] + v[5]) + (v[3] + v[7])); }

}  // namespace pawl::vision
