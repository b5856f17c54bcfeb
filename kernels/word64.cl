// 64-bit word operations, apart from common.cl because embedded devices may lack the type.
//
//   BUILTINS  as in common.cl
//   HALVES    rotations work on two 32-bit halves
#ifndef WORD64_CL
#define WORD64_CL
#include "common.cl"

FUNCTION ulong rotl64(ulong x, uint n) {
#if defined HALVES
    uint2 halves = n & 32 ? as_uint2(x).yx : as_uint2(x);
    return as_ulong(n & 31 ? halves << (n & 31) | halves.yx >> (-n & 31) : halves);
#elif defined BUILTINS
    return rotate(x, (ulong)n);
#else
    return x << (n & 63) | x >> (-n & 63);
#endif
}

FUNCTION ulong rotr64(ulong x, uint n) { return rotl64(x, 64 - n); }

FUNCTION ulong swap64(ulong x) {
#ifdef BUILTINS
    return as_ulong(as_uchar8(x).s76543210);
#else
    return (ulong)swap32((uint)x) << 32 | swap32((uint)(x >> 32));
#endif
}

#endif
