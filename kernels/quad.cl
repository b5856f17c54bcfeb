// Operations on four 32-bit words at once.
//
//   BUILTINS  as in common.cl
#ifndef QUAD_CL
#define QUAD_CL
#include "ptx.cl"

// Four words of a wider vector. Oclgrind's search for uninitialised values misreads the swizzle that would do this.
#define QUAD_OF(x, i, j, k, l) (uint4)((x).s##i, (x).s##j, (x).s##k, (x).s##l)

#ifdef BUILTINS
FUNCTION uint4 rotl32x4(uint4 x, uint n) { return rotate(x, (uint4)(n)); }
#else
FUNCTION uint4 rotl32x4(uint4 x, uint n) { return x << (n & 31) | x >> (-n & 31); }
#endif

#endif
