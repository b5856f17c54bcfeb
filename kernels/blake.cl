// BLAKE-512, the SHA-3 finalist: 16 rounds, big-endian words, no salt.
//
//   UNROLL            ten rounds are unrolled, after which the order of the message words repeats
//   BUILTINS, HALVES  as in word64.cl
//   TUNED             as in ptx.cl
#include "ptx.cl"
#include "word64.cl"

constant ulong IV[8] = {
    0x6a09e667f3bcc908UL, 0xbb67ae8584caa73bUL, 0x3c6ef372fe94f82bUL, 0xa54ff53a5f1d36f1UL,
    0x510e527fade682d1UL, 0x9b05688c2b3e6c1fUL, 0x1f83d9abfb41bd6bUL, 0x5be0cd19137e2179UL,
};

// The first digits of pi's fraction.
constant ulong PI[16] = {
    0x243f6a8885a308d3UL, 0x13198a2e03707344UL, 0xa4093822299f31d0UL, 0x082efa98ec4e6c89UL,
    0x452821e638d01377UL, 0xbe5466cf34e90c6cUL, 0xc0ac29b7c97c50ddUL, 0x3f84d5b5b5470917UL,
    0x9216d5d98979fb1bUL, 0xd1310ba698dfb5acUL, 0x2ffd72dbd01adfb7UL, 0xb8e1afed6a267e96UL,
    0xba7c9045f12c7f99UL, 0x24a19947b3916cf7UL, 0x0801f2e2858efc16UL, 0x636920d871574e69UL,
};

constant uchar SIGMA[10][16] = {
    {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15},
    {14, 10, 4, 8, 9, 15, 13, 6, 1, 12, 0, 2, 11, 7, 5, 3},
    {11, 8, 12, 0, 5, 2, 15, 13, 10, 14, 3, 6, 7, 1, 9, 4},
    {7, 9, 3, 1, 13, 12, 11, 14, 2, 6, 5, 10, 4, 0, 15, 8},
    {9, 0, 5, 7, 2, 4, 10, 15, 14, 1, 11, 12, 6, 8, 3, 13},
    {2, 12, 6, 10, 0, 11, 8, 3, 4, 13, 7, 5, 15, 14, 1, 9},
    {12, 5, 1, 15, 14, 13, 4, 10, 0, 7, 6, 3, 9, 2, 8, 11},
    {13, 11, 7, 14, 12, 1, 3, 9, 5, 0, 15, 4, 8, 6, 2, 10},
    {6, 15, 14, 9, 11, 3, 0, 8, 12, 2, 13, 7, 1, 4, 10, 5},
    {10, 2, 8, 4, 7, 6, 1, 5, 15, 11, 9, 14, 3, 12, 13, 0},
};

// Half of the function G.
FUNCTION void mix(ulong *v, uint a, uint b, uint c, uint d, ulong word, uint d_turn, uint b_turn) {
    v[a] += v[b] + word;
    v[d] = rotr64(v[d] ^ v[a], d_turn);
    v[c] += v[d];
    v[b] = rotr64(v[b] ^ v[c], b_turn);
}

// G on the four columns of the state, then on its four diagonals.
FUNCTION void blake_round(ulong *v, const ulong *m, constant uchar *sigma) {
    UNROLLED for (uint i = 0; i < 8; i++) {
        uint slant = i / 4, j = sigma[2 * i], k = sigma[2 * i + 1];
        uint a = i % 4, b = 4 + (i + slant) % 4, c = 8 + (i + 2 * slant) % 4, d = 12 + (i + 3 * slant) % 4;
        mix(v, a, b, c, d, m[j] ^ PI[k], 32, 25);
        mix(v, a, b, c, d, m[k] ^ PI[j], 16, 11);
    }
}

FUNCTION void compress(ulong *h, const ulong *m, uint counter) {
    ulong v[16];
    UNROLLED for (uint i = 0; i < 8; i++) {
        v[i] = h[i];
        v[8 + i] = PI[i];
    }
    v[12] ^= counter;
    v[13] ^= counter;
    // With a count that it can see, NVIDIA's compiler unrolls both laps, which only takes it longer.
    ROLLED for (uint first = 0; first < 16 * HIDDEN_ONE; first += 10) {
        UNROLLED for (uint r = 0; r < 10; r++)
            if (r < 6 || first == 0) blake_round(v, m, SIGMA[r]);
    }
    UNROLLED for (uint i = 0; i < 8; i++) h[i] ^= v[i] ^ v[8 + i];
}

kernel void blake512(HASH_ARGUMENTS) {
    size_t item = get_global_id(0);
    Message message = MESSAGE_OF(item);
    if (overflows_slot(message)) return;
    ulong h[8], m[16];
    UNROLLED for (uint i = 0; i < 8; i++) h[i] = IV[i];

    uint last = (message.length + 16) / 128 * 128;
    UNROLLED_BLOCKS for (uint at = 0; at <= last; at += 128) {
        UNROLLED for (uint i = 0; i < 16; i++) m[i] = swap64(read64(message, at + 8 * i, 0x80));
        if (at == last) {
            m[13] |= 1;
            m[15] = 8 * message.length;
        }
        // The counter is zero for a block of padding alone.
        compress(h, m, at < message.length ? 8 * min(at + 128, message.length) : 0);
    }

    UNROLLED for (uint i = 0; i < 8; i++) h[i] = swap64(h[i]);
    write_digest64(digests, item, h);
}
