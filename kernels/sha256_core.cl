// SHA-256's compression function and the end of its padding (FIPS 180-4). Blocks and digests are little-endian words,
// as they lie in memory.
//
//   UNROLL  sixteen rounds at a time, after which the schedule and the working variables are back in their places
//   TUNED   as in ptx.cl
#ifndef SHA256_CORE_CL
#define SHA256_CORE_CL
#include "ptx.cl"

// The fractional parts of the square roots of the first 8 primes, and of the cube roots of the first 64.
constant uint SHA256_IV[8] = {
    0x6a09e667, 0xbb67ae85, 0x3c6ef372, 0xa54ff53a, 0x510e527f, 0x9b05688c, 0x1f83d9ab, 0x5be0cd19,
};
constant uint SHA256_K[64] = {
    0x428a2f98, 0x71374491, 0xb5c0fbcf, 0xe9b5dba5, 0x3956c25b, 0x59f111f1, 0x923f82a4, 0xab1c5ed5,
    0xd807aa98, 0x12835b01, 0x243185be, 0x550c7dc3, 0x72be5d74, 0x80deb1fe, 0x9bdc06a7, 0xc19bf174,
    0xe49b69c1, 0xefbe4786, 0x0fc19dc6, 0x240ca1cc, 0x2de92c6f, 0x4a7484aa, 0x5cb0a9dc, 0x76f988da,
    0x983e5152, 0xa831c66d, 0xb00327c8, 0xbf597fc7, 0xc6e00bf3, 0xd5a79147, 0x06ca6351, 0x14292967,
    0x27b70a85, 0x2e1b2138, 0x4d2c6dfc, 0x53380d13, 0x650a7354, 0x766a0abb, 0x81c2c92e, 0x92722c85,
    0xa2bfe8a1, 0xa81a664b, 0xc24b8b70, 0xc76c51a3, 0xd192e819, 0xd6990624, 0xf40e3585, 0x106aa070,
    0x19a4c116, 0x1e376c08, 0x2748774c, 0x34b0bcb5, 0x391c0cb3, 0x4ed8aa4a, 0x5b9cca4f, 0x682e6ff3,
    0x748f82ee, 0x78a5636f, 0x84c87814, 0x8cc70208, 0x90befffa, 0xa4506ceb, 0xbef9a3f7, 0xc67178f2,
};

FUNCTION uint big_sigma0(uint x) { return rotr32(x, 2) ^ rotr32(x, 13) ^ rotr32(x, 22); }
FUNCTION uint big_sigma1(uint x) { return rotr32(x, 6) ^ rotr32(x, 11) ^ rotr32(x, 25); }
FUNCTION uint small_sigma0(uint x) { return rotr32(x, 7) ^ rotr32(x, 18) ^ x >> 3; }
FUNCTION uint small_sigma1(uint x) { return rotr32(x, 17) ^ rotr32(x, 19) ^ x >> 10; }
FUNCTION uint majority(uint x, uint y, uint z) { return choose32(x ^ y, z, y); }

// Replaces sixteen words of the message schedule with the next sixteen.
FUNCTION void sha256_schedule(uint *w) {
    UNROLLED for (uint i = 0; i < 16; i++)
        w[i] = add_aside(small_sigma0(w[(i + 1) % 16]), w[i]) +
               add_aside(small_sigma1(w[(i + 14) % 16]), w[(i + 9) % 16]);
}

FUNCTION void sha256_compress(uint *state, uint *w) {
    uint a = state[0], b = state[1], c = state[2], d = state[3], e = state[4], f = state[5], g = state[6], h = state[7];
    ROLLED for (uint round = 0; round < 64; round += 16) {
        if (round > 0) sha256_schedule(w);
        UNROLLED for (uint i = 0; i < 16; i++) {
            uint t1 = add_aside(big_sigma1(e), add_aside(choose32(e, f, g), add_aside(h, SHA256_K[round + i] + w[i])));
            uint t2 = add_aside(big_sigma0(a), majority(a, b, c));
            h = g, g = f, f = e, e = d + t1;
            d = c, c = b, b = a, a = t1 + t2;
        }
    }
    state[0] += a, state[1] += b, state[2] += c, state[3] += d;
    state[4] += e, state[5] += f, state[6] += g, state[7] += h;
}

FUNCTION void sha256_start(uint *state) {
    UNROLLED for (uint i = 0; i < 8; i++) state[i] = SHA256_IV[i];
}

// Where the last block starts, once a message of `length` bytes has its marker byte and its 8-byte length.
FUNCTION uint sha256_last_block(uint length) { return (length + 8) / 64 * 64; }

// Takes in, and overwrites, the block at byte `at` of a message that is followed by 0x80 and zeros.
FUNCTION void sha256_absorb(uint *state, uint *block, uint at, uint length) {
    UNROLLED for (uint i = 0; i < 16; i++) block[i] = swap32(block[i]);
    if (at == sha256_last_block(length)) block[15] = 8 * length;
    sha256_compress(state, block);
}

FUNCTION void sha256_finish(const uint *state, uint *digest) {
    UNROLLED for (uint i = 0; i < 8; i++) digest[i] = swap32(state[i]);
}

#endif
