// The Salsa20 and ChaCha cores: an even number of rounds over a 4 x 4 matrix of words, with the input added at the end.
// Each runs a round's four quarter rounds side by side, in vectors. The defines are those of quad.cl and ptx.cl.
#ifndef SALSA_CL
#define SALSA_CL
#include "quad.cl"

FUNCTION void salsa_round(uint4 *a, uint4 *b, uint4 *c, uint4 *d) {
    *b ^= rotl32x4(*a + *d, 7);
    *c ^= rotl32x4(*b + *a, 9);
    *d ^= rotl32x4(*c + *b, 13);
    *a ^= rotl32x4(*d + *c, 18);
}

FUNCTION uint16 salsa_core(uint16 input, uint rounds) {
    // A quarter round starts on the main diagonal and goes down its column, or in odd rounds along its row.
    uint4 a = QUAD_OF(input, 0, 5, a, f), b = QUAD_OF(input, 4, 9, e, 3);
    uint4 c = QUAD_OF(input, 8, d, 2, 7), d = QUAD_OF(input, c, 1, 6, b);
    ROLLED for (uint round = 0; round < rounds; round += 2) {
        salsa_round(&a, &b, &c, &d);
        b = b.wxyz, c = c.zwxy, d = d.yzwx;
        salsa_round(&a, &d, &c, &b);
        b = b.yzwx, c = c.zwxy, d = d.wxyz;
    }
    return input + (uint16)(a.x, d.y, c.z, b.w, b.x, a.y, d.z, c.w, c.x, b.y, a.z, d.w, d.x, c.y, b.z, a.w);
}

// A rotation by 8 bits. One of ChaCha's four is all that the multiplier has room for.
FUNCTION uint rotl8_aside(uint x) { return scale_byte(x, 3, 1, x << 8); }
FUNCTION uint4 rotl8x4(uint4 x) {
    return (uint4)(rotl8_aside(x.x), rotl8_aside(x.y), rotl8_aside(x.z), rotl8_aside(x.w));
}

FUNCTION void chacha_round(uint4 *a, uint4 *b, uint4 *c, uint4 *d) {
    *a += *b, *d = rotl32x4(*d ^ *a, 16);
    *c += *d, *b = rotl32x4(*b ^ *c, 12);
    *a += *b, *d = rotl8x4(*d ^ *a);
    *c += *d, *b = rotl32x4(*b ^ *c, 7);
}

FUNCTION uint16 chacha_core(uint16 input, uint rounds) {
    // A quarter round starts in the top row and goes down its column, or in odd rounds along its diagonal.
    uint4 a = QUAD_OF(input, 0, 1, 2, 3), b = QUAD_OF(input, 4, 5, 6, 7);
    uint4 c = QUAD_OF(input, 8, 9, a, b), d = QUAD_OF(input, c, d, e, f);
    ROLLED for (uint round = 0; round < rounds; round += 2) {
        chacha_round(&a, &b, &c, &d);
        b = b.yzwx, c = c.zwxy, d = d.wxyz;
        chacha_round(&a, &b, &c, &d);
        b = b.wxyz, c = c.zwxy, d = d.yzwx;
    }
    // Word by word, because joining whole vectors crashes Oclgrind's search for uninitialised values.
    return input + (uint16)(a.x, a.y, a.z, a.w, b.x, b.y, b.z, b.w, c.x, c.y, c.z, c.w, d.x, d.y, d.z, d.w);
}

#endif
