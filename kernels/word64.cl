// 64-bit word operations, apart from common.cl because embedded devices may lack the type.
//
//   BUILTINS  as in common.cl
//   HALVES    rotations work on two 32-bit halves
#ifndef WORD64_CL
#define WORD64_CL
#include "message.cl"

// Marks a loop over blocks. Unrolled for a fixed length, the initial value and the padding fold into the rounds.
#ifdef MESSAGE_BYTES
#define UNROLLED_BLOCKS UNROLLED
#else
#define UNROLLED_BLOCKS ROLLED
#endif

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

// `read_pair` as one little-endian word.
FUNCTION ulong read64(Message message, uint at, uint marker) { return as_ulong(read_pair(message, at, marker)); }

// Stores a digest of eight little-endian words.
FUNCTION void write_digest64(global uint4 *digests, size_t item, const ulong *words) {
    uint halves[16];
    UNROLLED for (uint i = 0; i < 8; i++) {
        halves[2 * i] = (uint)words[i];
        halves[2 * i + 1] = (uint)(words[i] >> 32);
    }
    write_digest(digests, item, halves, 16);
}

#endif
