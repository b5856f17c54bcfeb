// SHA-256 of a block header, on big-endian words.
#pragma once

constant uint START[8] = {
    0x6a09e667, 0xbb67ae85, 0x3c6ef372, 0xa54ff53a, 0x510e527f, 0x9b05688c, 0x1f83d9ab, 0x5be0cd19,
};
constant uint K[64] = {
    0x428a2f98, 0x71374491, 0xb5c0fbcf, 0xe9b5dba5, 0x3956c25b, 0x59f111f1, 0x923f82a4, 0xab1c5ed5,
    0xd807aa98, 0x12835b01, 0x243185be, 0x550c7dc3, 0x72be5d74, 0x80deb1fe, 0x9bdc06a7, 0xc19bf174,
    0xe49b69c1, 0xefbe4786, 0x0fc19dc6, 0x240ca1cc, 0x2de92c6f, 0x4a7484aa, 0x5cb0a9dc, 0x76f988da,
    0x983e5152, 0xa831c66d, 0xb00327c8, 0xbf597fc7, 0xc6e00bf3, 0xd5a79147, 0x06ca6351, 0x14292967,
    0x27b70a85, 0x2e1b2138, 0x4d2c6dfc, 0x53380d13, 0x650a7354, 0x766a0abb, 0x81c2c92e, 0x92722c85,
    0xa2bfe8a1, 0xa81a664b, 0xc24b8b70, 0xc76c51a3, 0xd192e819, 0xd6990624, 0xf40e3585, 0x106aa070,
    0x19a4c116, 0x1e376c08, 0x2748774c, 0x34b0bcb5, 0x391c0cb3, 0x4ed8aa4a, 0x5b9cca4f, 0x682e6ff3,
    0x748f82ee, 0x78a5636f, 0x84c87814, 0x8cc70208, 0x90befffa, 0xa4506ceb, 0xbef9a3f7, 0xc67178f2,
};

uint right(uint x, uint count) { return rotate(x, 32 - count); }
uint reverse_bytes(uint x) { return as_uint(as_uchar4(x).wzyx); }

// The header's first 19 words, and `last` as its twentieth.
void hash_header(global const uint *header, uint last, uint *state) {
    for (int i = 0; i < 8; i++) state[i] = START[i];
    for (int block = 0; block < 32; block += 16) {
        uint w[64], v[8];
        for (int i = 0; i < 16; i++) {
            int at = block + i;
            w[i] = at < 19 ? header[at] : at == 19 ? last : at == 20 ? 0x80000000 : at == 31 ? 640 : 0;
        }
        for (int i = 16; i < 64; i++) {
            uint x = w[i - 15], y = w[i - 2];
            w[i] = w[i - 16] + w[i - 7] + (right(x, 7) ^ right(x, 18) ^ x >> 3);
            w[i] += right(y, 17) ^ right(y, 19) ^ y >> 10;
        }
        for (int i = 0; i < 8; i++) v[i] = state[i];
        for (int i = 0; i < 64; i++) {
            uint a = v[0], e = v[4];
            uint t = v[7] + (right(e, 6) ^ right(e, 11) ^ right(e, 25)) + bitselect(v[6], v[5], e) + K[i] + w[i];
            for (int j = 7; j > 0; j--) v[j] = v[j - 1];
            v[4] += t;
            v[0] = t + (right(a, 2) ^ right(a, 13) ^ right(a, 22)) + bitselect(a, v[2], a ^ v[3]);
        }
        for (int i = 0; i < 8; i++) state[i] += v[i];
    }
}
