// Luffa-512 (version 2), one work item per message. The state is five lanes of eight big-endian words.
//
//   UNROLL    the five lanes lie in registers and take each step side by side
//   BUILTINS  as in common.cl
#include "message.cl"

constant uint8 INITIAL_LANES[5] = {
    (uint8)(0x6d251e69, 0x44b051e0, 0x4eaa6fb4, 0xdbf78465, 0x6e292011, 0x90152df4, 0xee058139, 0xdef610bb),
    (uint8)(0xc3b44b95, 0xd9d2f256, 0x70eee9a0, 0xde099fa3, 0x5d9b0557, 0x8fc944b3, 0xcf1ccf0e, 0x746cd581),
    (uint8)(0xf7efc89d, 0x5dba5781, 0x04016ce5, 0xad659c05, 0x0306194f, 0x666d1836, 0x24aa230a, 0x8b264ae7),
    (uint8)(0x858075d5, 0x36d79cce, 0xe571f7d7, 0x204b1f67, 0x35870c6a, 0x57e9e923, 0x14bcb808, 0x7cde72ce),
    (uint8)(0x6c68e9be, 0x5ec41e22, 0xc825b7c7, 0xaffb4363, 0xf5df3999, 0x0fc688f1, 0xb07224cc, 0x03e86cea),
};

// What each step adds to words 0 and 4, by lane and step.
constant uint WORD_0_CONSTANTS[5][8] = {
    {0x303994a6, 0xc0e65299, 0x6cc33a12, 0xdc56983e, 0x1e00108f, 0x7800423d, 0x8f5b7882, 0x96e1db12},
    {0xb6de10ed, 0x70f47aae, 0x0707a3d4, 0x1c1e8f51, 0x707a3d45, 0xaeb28562, 0xbaca1589, 0x40a46f3e},
    {0xfc20d9d2, 0x34552e25, 0x7ad8818f, 0x8438764a, 0xbb6de032, 0xedb780c8, 0xd9847356, 0xa2c78434},
    {0xb213afa5, 0xc84ebe95, 0x4e608a22, 0x56d858fe, 0x343b138f, 0xd0ec4e3d, 0x2ceb4882, 0xb3ad2208},
    {0xf0d2e9e3, 0xac11d7fa, 0x1bcb66f2, 0x6f2d9bc9, 0x78602649, 0x8edae952, 0x3b6ba548, 0xedae9520},
};
constant uint WORD_4_CONSTANTS[5][8] = {
    {0xe0337818, 0x441ba90d, 0x7f34d442, 0x9389217f, 0xe5a8bce6, 0x5274baf4, 0x26889ba7, 0x9a226e9d},
    {0x01685f3d, 0x05a17cf4, 0xbd09caca, 0xf4272b28, 0x144ae5cc, 0xfaa7ae2b, 0x2e48f1c1, 0xb923c704},
    {0xe25e72c1, 0xe623bb72, 0x5c58a4a4, 0x1e38e2e7, 0x78e38b9d, 0x27586719, 0x36eda57f, 0x703aace7},
    {0xe028c9bf, 0x44756f91, 0x7e8fce32, 0x956548be, 0xfe191be2, 0x3cb226e5, 0x5944a28e, 0xa1c4c355},
    {0x5090d577, 0x2d1925ab, 0xb46496ac, 0xd1925ab0, 0x29131ab6, 0x0fc053c3, 0x3f014f0c, 0xfc053c31},
};

// Multiplies by x modulo x^8 + x^4 + x^3 + x + 1; word i is the coefficient of x^i.
FUNCTION uint8 times2(uint8 a) {
    return (uint8)(a.s7, a.s0 ^ a.s7, a.s1, a.s2 ^ a.s7, a.s3 ^ a.s7, a.s4, a.s5, a.s6);
}

FUNCTION uint8 sum_of(const uint8 *lanes) { return lanes[0] ^ lanes[1] ^ lanes[2] ^ lanes[3] ^ lanes[4]; }

FUNCTION void inject_message(uint8 *lanes, uint8 block) {
    uint8 feedback = times2(sum_of(lanes));
    uint8 mixed[5];
    UNROLLED for (uint j = 0; j < 5; j++) lanes[j] ^= feedback;
    UNROLLED for (uint j = 0; j < 5; j++) mixed[j] = times2(lanes[j]) ^ lanes[(j + 1) % 5];
    UNROLLED for (uint j = 0; j < 5; j++) {
        lanes[j] = times2(mixed[j]) ^ mixed[(j + 4) % 5] ^ block;
        block = times2(block);
    }
}

FUNCTION uint4 tweak(uint4 a, uint j) {
    return (uint4)(rotl32(a.s0, j), rotl32(a.s1, j), rotl32(a.s2, j), rotl32(a.s3, j));
}

// The S-box 13 14 0 1 5 10 7 6 11 3 9 12 15 8 2 4 on 32 crumbs at once. Each line has three inputs, so it can be one
// instruction on recent GPUs.
FUNCTION uint4 sub_crumb(uint4 a) {
    uint p = (a.s0 | a.s1) ^ a.s3;
    uint q = (a.s0 | a.s3) ^ a.s2;
    uint bit3 = (p | ~q) ^ a.s1;
    uint bit2 = a.s0 ^ q ^ bit3;
    uint bit0 = choose32(bit3, ~a.s0, q);
    uint bit1 = ~(a.s0 ^ p ^ bit0);
    return (uint4)(bit0, bit1, bit2, bit3);
}

FUNCTION uint2 mix_word(uint left, uint right) {
    right ^= left;
    left = rotl32(left, 2) ^ right;
    right = rotl32(right, 14) ^ left;
    left = rotl32(left, 10) ^ right;
    return (uint2)(left, rotl32(right, 1));
}

FUNCTION uint8 step_lane(uint8 a, uint j, uint step) {
    a.s0123 = sub_crumb(a.s0123);
    a.s5674 = sub_crumb(a.s5674);
    a.s04 = mix_word(a.s0, a.s4);
    a.s15 = mix_word(a.s1, a.s5);
    a.s26 = mix_word(a.s2, a.s6);
    a.s37 = mix_word(a.s3, a.s7);
    a.s0 ^= WORD_0_CONSTANTS[j][step];
    a.s4 ^= WORD_4_CONSTANTS[j][step];
    return a;
}

FUNCTION void permute(uint8 *lanes) {
    UNROLLED for (uint j = 1; j < 5; j++) lanes[j].hi = tweak(lanes[j].hi, j);
    ROLLED for (uint step = 0; step < 8; step++) {
        UNROLLED for (uint j = 0; j < 5; j++) lanes[j] = step_lane(lanes[j], j, step);
    }
}

FUNCTION uint8 swap_bytes(uint8 a) {
    return (uint8)(swap32(a.s0), swap32(a.s1), swap32(a.s2), swap32(a.s3),
                   swap32(a.s4), swap32(a.s5), swap32(a.s6), swap32(a.s7));
}

kernel void luffa512(HASH_ARGUMENTS) {
    size_t item = get_global_id(0);
    Message message = MESSAGE_OF(item);
    if (overflows_slot(message)) return;

    uint8 lanes[5];
    UNROLLED for (uint j = 0; j < 5; j++) lanes[j] = INITIAL_LANES[j];

    // After the padded message come two blank rounds, each of which gives half of the digest.
    uint blocks = message.length / 32 + 1;
    uint8 first_half = (uint8)(0);
    ROLLED for (uint block = 0; block < blocks + 2; block++) {
        uint words[8];
        read_words(message, 32 * block, 0x80, words, 8);
        first_half = sum_of(lanes);
        inject_message(lanes, swap_bytes(vload8(0, words)));
        permute(lanes);
    }

    uint digest[16];
    vstore8(swap_bytes(first_half), 0, digest);
    vstore8(swap_bytes(sum_of(lanes)), 1, digest);
    write_digest(digests, item, digest, 16);
}
