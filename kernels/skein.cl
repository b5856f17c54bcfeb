// Skein-512-512, version 1.3. Threefish's state is two vectors, so that one MIX is the four of a round.
//
//   UNROLL    all 72 rounds are unrolled, since the key schedule repeats no sooner
//   BUILTINS  one `rotate` turns a whole vector, each lane by its own count
//   HALVES    as in word64.cl
#include "word64.cl"

// The chaining value after the configuration block.
constant ulong IV[8] = {
    0x4903adff749c51ceUL, 0x0d95de399746df03UL, 0x8fd1934127c79bceUL, 0x9a255629ff352cb1UL,
    0x5db62599df6ca7b0UL, 0xeabe394ca9d5c3f4UL, 0x991112c71a75b523UL, 0xae18a40b660fcc33UL,
};

constant uchar TURNS[8][4] = {
    {46, 36, 19, 37}, {33, 27, 14, 42}, {17, 49, 36, 39}, {44, 9, 54, 56},
    {39, 30, 34, 24}, {13, 50, 10, 17}, {25, 29, 39, 43}, {8, 35, 56, 22},
};

#define KEY_PARITY 0x1bd11bdaa9fc1a22UL

// The fields of the tweak's second word.
#define TYPE_MESSAGE (48UL << 56)
#define TYPE_OUTPUT (63UL << 56)
#define FIRST (1UL << 62)
#define FINAL (1UL << 63)

FUNCTION ulong4 rotl_lanes(ulong4 x, constant uchar *n) {
#if defined BUILTINS && !defined HALVES
    return rotate(x, (ulong4)(n[0], n[1], n[2], n[3]));
#else
    return (ulong4)(rotl64(x.x, n[0]), rotl64(x.y, n[1]), rotl64(x.z, n[2]), rotl64(x.w, n[3]));
#endif
}

// Every other word from word `i` on, wrapping round after the nine of an extended key.
FUNCTION ulong4 alternate(const ulong *words, uint i) {
    return (ulong4)(words[i % 9], words[(i + 2) % 9], words[(i + 4) % 9], words[(i + 6) % 9]);
}

FUNCTION void add_subkey(ulong4 *even, ulong4 *odd, const ulong *key, const ulong *tweak, uint s) {
    *even += alternate(key, s) + (ulong4)(0, 0, 0, tweak[(s + 1) % 3]);
    *odd += alternate(key, s + 1) + (ulong4)(0, 0, tweak[s % 3], s);
}

// MIX, then the word permutation.
FUNCTION void threefish_round(ulong4 *even, ulong4 *odd, constant uchar *turns) {
    ulong4 sum = *even + *odd;
    *odd = (rotl_lanes(*odd, turns) ^ sum).xwzy;
    *even = sum.yzwx;
}

// One block of UBI: the chaining value `h`, which has room for a ninth word, is the key.
FUNCTION void compress(ulong *h, const ulong *m, ulong position, ulong flags) {
    ulong tweak[3] = {position, flags, position ^ flags};
    h[8] = KEY_PARITY;
    UNROLLED for (uint i = 0; i < 8; i++) h[8] ^= h[i];

    ulong4 even = alternate(m, 0), odd = alternate(m, 1);
    UNROLLED for (uint s = 0; s < 18; s++) {
        add_subkey(&even, &odd, h, tweak, s);
        UNROLLED for (uint r = 0; r < 4; r++) threefish_round(&even, &odd, TURNS[s % 2 * 4 + r]);
    }
    add_subkey(&even, &odd, h, tweak, 18);
    ulong x[8] = {even.x, odd.x, even.y, odd.y, even.z, odd.z, even.w, odd.w};
    UNROLLED for (uint i = 0; i < 8; i++) h[i] = x[i] ^ m[i];
}

kernel void skein512(HASH_ARGUMENTS) {
    size_t item = get_global_id(0);
    Message message = MESSAGE_OF(item);
    if (overflows_slot(message)) return;
    ulong h[9], m[8];
    UNROLLED for (uint i = 0; i < 8; i++) h[i] = IV[i];

    // The empty message takes a block too. After the last comes the output call, on eight of the endless zeros.
    uint last = message.length == 0 ? 0 : (message.length - 1) / 64 * 64;
    ROLLED for (uint at = 0; at <= last + 64; at += 64) {
        UNROLLED for (uint i = 0; i < 8; i++) m[i] = read64(message, at + 8 * i, 0);
        bool output = at > last;
        ulong flags = TYPE_MESSAGE | (at == 0 ? FIRST : 0) | (at == last ? FINAL : 0);
        uint position = min(at + 64, message.length);
        compress(h, m, output ? 8 : position, output ? TYPE_OUTPUT | FIRST | FINAL : flags);
    }
    write_digest64(digests, item, h);
}
