// SHAvite-3-512 as sphlib and the X11 family have it: 14 rounds, little-endian, no salt. One work item per message.
//
// The defines are those of aes.cl, common.cl and message.cl.
#include "aes.cl"
#include "message.cl"

constant uint SHAVITE_IV[16] = {
    0x72fccdd8, 0x79ca4727, 0x128a077b, 0x40d55aec, 0xd1901a06, 0x430ae307, 0xb29f5cd1, 0xdf07fbfc,
    0x8e45d73d, 0x681ab538, 0xbde86578, 0xdd577e47, 0xe275eade, 0x502d9fcd, 0xb9357178, 0x022a4b9a,
};

// The 128-bit counter enters four subkeys, each in its own word order and with the last word inverted. Only its lowest
// word is ever set here.
FUNCTION uint4 counter_in(uint round, uint subkey, uint counter) {
    if (round == 1 && subkey == 0) return (uint4)(counter, 0, 0, ~0u);
    if (round == 5 && subkey == 1) return (uint4)(0, 0, 0, ~counter);
    if (round == 9 && subkey == 7) return (uint4)(0, 0, counter, ~0u);
    if (round == 13 && subkey == 6) return (uint4)(0, counter, 0, ~0u);
    return (uint4)(0);
}

FUNCTION void expand_nonlinear(AesTable table, uint4 *keys, uint round, uint counter) {
    UNROLLED for (uint i = 0; i < 8; i++) {
        uint4 encrypted = twisted_aes_round(table, twist(table, keys[i].yzwx));
        keys[i] = encrypted ^ keys[(i + 7) % 8] ^ counter_in(round, i, counter);
    }
}

// Each word takes in the one seven places before it.
FUNCTION void expand_linear(uint4 *keys) {
    UNROLLED for (uint i = 0; i < 8; i++) keys[i] ^= (uint4)(keys[(i + 6) % 8].yzw, keys[(i + 7) % 8].x);
}

FUNCTION void feistel_round(AesTable table, uint4 *lanes, const uint4 *keys) {
    UNROLLED for (uint pair = 0; pair < 2; pair++) {
        uint4 x = lanes[2 * pair + 1];
        UNROLLED for (uint i = 0; i < 4; i++) {
            uint4 key = keys[4 * pair + i];
            x = twisted_aes_round(table, x ^ (i % 2 ? twist(table, key) : key));
        }
        lanes[2 * pair] ^= x;
    }
    uint4 last = lanes[3];
    UNROLLED for (uint i = 3; i > 0; i--) lanes[i] = lanes[i - 1];
    lanes[0] = last;
}

// The block is the first round's eight subkeys, and each round's are made in place from those before.
FUNCTION void compress(AesTable table, uint *chain, const uint *block, uint counter) {
    uint4 lanes[4], keys[8];
    UNROLLED for (uint i = 0; i < 4; i++) lanes[i] = quad_of(chain, i);
    UNROLLED for (uint i = 0; i < 8; i++) keys[i] = quad_of(block, i);
    ROLLED for (uint round = 0; round < 14; round++) {
        if (round % 2) expand_nonlinear(table, keys, round, counter);
        else if (round) expand_linear(keys);
        feistel_round(table, lanes, keys);
    }
    UNROLLED for (uint i = 0; i < 4; i++) xor_quad(chain, i, lanes[i]);
}

kernel void shavite512(HASH_ARGUMENTS) {
    AES_TABLE(table);
    size_t item = get_global_id(0);
    Message message = MESSAGE_OF(item);

    uint chain[16];
    UNROLLED for (uint i = 0; i < 16; i++) chain[i] = SHAVITE_IV[i];
    int last = last_block_at(message);
    ROLLED for (int at = 0; at <= last; at += 128) {
        uint block[32];
        read_words(message, at, 0x80, block, 32);
        if (at == last) { // the message's length in bits at byte 110, and the digest's at byte 126
            block[27] |= message.length << 19;
            block[28] = message.length >> 13;
            block[31] = 512 << 16;
        }
        compress(table, chain, block, bit_counter(message, at));
    }
    write_digest(digests, item, chain, 16);
}
