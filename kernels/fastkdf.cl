// NeoScrypt's FastKDF: keyed BLAKE2s, 32 times, over two rings of 256 bytes that repeat the password (a header) and the
// salt. The rings are read and written at any byte, but only ever as whole words.
//
//   TUNED  the rings lie in local memory, where each work item has a bank to itself; otherwise in private memory
//   GROUP  with TUNED, the largest work-group
#ifndef FASTKDF_CL
#define FASTKDF_CL
#include "blake2s_core.cl"

#define HEADER_WORDS 20
#define RING_WORDS 64

// A kernel declares `RING_SPACE uint memory[RINGS_WORDS]`.
#ifdef TUNED
#define RING_SPACE local
#define RING_STRIDE GROUP
#else
#define RING_SPACE private
#define RING_STRIDE 1
#endif
#define RINGS_WORDS ((HEADER_WORDS + RING_WORDS) * RING_STRIDE)

typedef struct {
    RING_SPACE uint *words;
    uint stored; // only this many words are kept; the ring repeats them
} Ring;

#define PASSWORD_RING(memory) {(memory) + get_local_id(0) % RING_STRIDE, HEADER_WORDS}
#define SALT_RING(memory) {(memory) + get_local_id(0) % RING_STRIDE + HEADER_WORDS * RING_STRIDE, RING_WORDS}

FUNCTION RING_SPACE uint *ring_word(Ring ring, uint index) {
    return ring.words + index % RING_WORDS % ring.stored * RING_STRIDE;
}

// The word that starts `bytes` (0 to 3) into `low` and goes on into `high`.
FUNCTION uint funnel(uint low, uint high, uint bytes) {
    return bytes ? low >> 8 * bytes | high << (32 - 8 * bytes) : low;
}

// Reads `count` words, at most 16, from byte `at`. The loop's bound is fixed so that it unrolls even before inlining.
FUNCTION void ring_read(Ring ring, uint at, uint *words, uint count) {
    UNROLLED for (uint i = 0; i < 16; i++)
        if (i < count) words[i] = funnel(*ring_word(ring, at / 4 + i), *ring_word(ring, at / 4 + i + 1), at % 4);
}

// XORs 8 words in from byte `at`. The nine words of the ring that cover them start with the one that holds byte at - 1.
FUNCTION void ring_xor(Ring ring, uint at, const uint *words) {
    uint first = (at + RING_WORDS * 4 - 1) / 4;
    UNROLLED for (uint i = 0; i <= 8; i++)
        *ring_word(ring, first + i) ^= funnel(i > 0 ? words[i - 1] : 0, i < 8 ? words[i] : 0, -at % 4);
}

// The sum of a digest's bytes, modulo 256.
FUNCTION uint byte_sum(const uint *digest) {
    uint halves = 0;
    UNROLLED for (uint i = 0; i < 8; i++) halves += (digest[i] & 0x00ff00ff) + (digest[i] >> 8 & 0x00ff00ff);
    return (halves + (halves >> 16)) % 256;
}

// BLAKE2s of 64 bytes of the password, keyed with 32 of the salt.
FUNCTION void fastkdf_prf(Ring password, Ring salt, uint at, uint *digest) {
    Blake2s state;
    blake2s_start(&state, 32);
    uint block[16] = {0};
    ROLLED for (uint last = 0; last < 2; last++) {
        if (last) ring_read(password, at, block, 16);
        else ring_read(salt, at, block, 8);
        blake2s_compress(&state, block, 64 + 64 * last, last, 0);
    }
    blake2s_finish(&state, digest, 0);
}

// Derives `count` quads from a header and a salt ring that the caller has filled.
FUNCTION void fastkdf(global const uint *header, Ring password, Ring salt, global uint4 *out, uint count) {
    ROLLED for (uint i = 0; i < HEADER_WORDS; i++) *ring_word(password, i) = header[i];
    uint at = 0;
    ROLLED for (uint step = 0; step < 32; step++) {
        uint digest[8];
        fastkdf_prf(password, salt, at, digest);
        at = byte_sum(digest);
        ring_xor(salt, at, digest);
    }
    ROLLED for (uint i = 0; i < count; i++) {
        uint a[4], b[4];
        ring_read(password, 16 * i, a, 4);
        ring_read(salt, at + 16 * i, b, 4);
        out[i] = (uint4)(a[0] ^ b[0], a[1] ^ b[1], a[2] ^ b[2], a[3] ^ b[3]);
    }
}

#endif
