// What every kernel shares: 32-bit word operations, each in two forms that take different paths through a compiler.
//
//   UNROLL    loops marked UNROLLED are unrolled, so that arrays indexed by their counter can live in registers
//   BUILTINS  rotate, bitselect and vector swizzles, in place of shifts and masks
#ifndef COMMON_CL
#define COMMON_CL

// OpenCL C 1.1 has no `static`. Where there is, it saves compiling a second copy of each function that nobody calls.
#if __OPENCL_C_VERSION__ >= 120
#define FUNCTION static __attribute__((always_inline))
#else
#define FUNCTION __attribute__((always_inline))
#endif

#define ROLLED _Pragma("unroll 1")
#ifdef UNROLL
#define UNROLLED _Pragma("unroll")
#else
#define UNROLLED ROLLED
#endif

// `choose32` takes the bits of `ones` where `mask` is set, and those of `zeros` elsewhere.
#ifdef BUILTINS
FUNCTION uint rotl32(uint x, uint n) { return rotate(x, n); }
FUNCTION uint swap32(uint x) { return as_uint(as_uchar4(x).wzyx); }
FUNCTION uint choose32(uint mask, uint ones, uint zeros) { return bitselect(zeros, ones, mask); }
#else
FUNCTION uint rotl32(uint x, uint n) { return x << (n & 31) | x >> (-n & 31); }
FUNCTION uint swap32(uint x) { return x << 24 | (x & 0xff00) << 8 | (x >> 8 & 0xff00) | x >> 24; }
FUNCTION uint choose32(uint mask, uint ones, uint zeros) { return (mask & ones) | (~mask & zeros); }
#endif

FUNCTION uint rotr32(uint x, uint n) { return rotl32(x, 32 - n); }

#endif
