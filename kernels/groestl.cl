// Groestl-512 (the final-round version), one work item per message. The state is eight rows of 16 bytes, each a uint4.
//
// A table in local memory gives each byte's substitute and its double, and MixBytes is arithmetic on whole rows. A
// table for both steps would need entries twice as wide, and a GPU would spend its time reading them.
//
// The defines are those of aes.cl, common.cl and message.cl.
#include "aes.cl"
#include "message.cl"

FUNCTION uint word_of(uint4 row, uint i) { return i == 0 ? row.x : i == 1 ? row.y : i == 2 ? row.z : row.w; }

FUNCTION void add_round_constant(uint4 *rows, bool q, uint round) {
    rows[q ? 7 : 0] ^= (uint4)(0x30201000, 0x70605040, 0xb0a09080, 0xf0e0d0c0) ^ round * 0x01010101;
    if (q) UNROLLED for (uint i = 0; i < 8; i++) rows[i] = ~rows[i];
}

// ShiftBytes: how many columns a row moves to the left, one hexadecimal digit each from row 0 on.
FUNCTION uint shift_of(bool q, uint row) { return (q ? 0x135b0246 : 0x0123456b) >> (28 - 4 * row) & 15; }

FUNCTION uint substitute(Table table, uint4 row, uint column) {
    return look_up(table, word_of(row, column / 4 % 4), column % 4, 0);
}

// SubBytes and ShiftBytes on one row. A pair has two neighbours' substitutes, and in its upper half their doubles.
FUNCTION void substitute_row(Table table, uint4 row, uint shift, uint4 *once, uint4 *twice) {
    uint pairs[8];
    UNROLLED for (uint i = 0; i < 8; i++) {
        uint column = shift + 2 * i;
        pairs[i % 2 * 4 + i / 2] = substitute(table, row, column) + substitute(table, row, column + 1) * 256;
    }
    uint4 left = quad_of(pairs, 0), right = quad_of(pairs, 1);
    *once = EACH_OF_4(join_lower, left, right);
    *twice = EACH_OF_4(join_upper, left, right);
}

// Row i becomes the sum of the rows from i on, times 2, 2, 3, 4, 5, 3, 5 and 7. Those factors have their 4 at 3, 4, 6
// and 7; their 2 at the five places 7, 0, 1, 2 and 5; and their 1 at five in the same pattern, from 4 on.
FUNCTION void mix_bytes(uint4 *rows, const uint4 *once, const uint4 *twice) {
    uint4 pair[8], doubled_pair[8], five[8];
    UNROLLED for (uint i = 0; i < 8; i++) {
        pair[i] = once[i] ^ once[(i + 1) % 8];
        doubled_pair[i] = twice[i] ^ twice[(i + 1) % 8];
    }
    UNROLLED for (uint i = 0; i < 8; i++) five[i] = xor3(pair[i], pair[(i + 2) % 8], once[(i + 6) % 8]);
    UNROLLED for (uint i = 0; i < 8; i++) {
        uint4 halved = xor3(doubled_pair[(i + 3) % 8], doubled_pair[(i + 6) % 8], five[(i + 7) % 8]);
        rows[i] = add_doubled(five[(i + 4) % 8], halved);
    }
}

// The permutation P, or Q.
FUNCTION void permute(Table table, uint4 *rows, bool q) {
    ROLLED for (uint round = 0; round < 14; round++) {
        uint4 once[8], twice[8];
        add_round_constant(rows, q, round);
        UNROLLED for (uint i = 0; i < 8; i++) substitute_row(table, rows[i], shift_of(q, i), once + i, twice + i);
        mix_bytes(rows, once, twice);
    }
}

// Messages and digests go column by column. This takes byte number `byte` from each of four words.
FUNCTION uint gather(uint a, uint b, uint c, uint d, uint byte) {
    uint4 bytes = (uint4)(a, b, c, d) >> 8 * byte & 0xffu;
    return bytes.x | bytes.y << 8 | bytes.z << 16 | bytes.w << 24;
}

FUNCTION uint4 row_of(const uint *block, uint row) {
    const uint *w = block + row / 4;
    uint words[4];
    UNROLLED for (uint i = 0; i < 4; i++)
        words[i] = gather(w[8 * i], w[8 * i + 2], w[8 * i + 4], w[8 * i + 6], row % 4);
    return quad_of(words, 0);
}

kernel void groestl512(HASH_ARGUMENTS) {
    LOCAL_TABLE(table, 0x00000001, 0x00010000, 0);
    size_t item = get_global_id(0);
    Message message = MESSAGE_OF(item);

    uint4 chain[8];
    UNROLLED for (uint i = 0; i < 8; i++) chain[i] = (uint4)(0, 0, 0, i == 6 ? 0x02000000 : 0); // ends in 512

    // Each block m adds P(chain ^ m) and then Q(m) to the chain. The output transformation adds P(chain), which is the
    // first half of that for the zeros after the padding.
    int blocks = ((int)message.length + 8) / 128 + 1; // signed for the reason given at last_block_at
    ROLLED for (int pass = 0; pass <= 2 * blocks; pass++) {
        uint block[32];
        read_words(message, pass / 2 * 128, 0x80, block, 32);
        if (pass / 2 == blocks - 1) block[31] = swap32(blocks);
        uint4 rows[8];
        UNROLLED for (uint i = 0; i < 8; i++) rows[i] = row_of(block, i);
        // Two calls, because the rows stay in registers only while the shifts are constants.
        if (pass % 2) {
            permute(table, rows, true);
        } else {
            UNROLLED for (uint i = 0; i < 8; i++) rows[i] ^= chain[i];
            permute(table, rows, false);
        }
        UNROLLED for (uint i = 0; i < 8; i++) chain[i] ^= rows[i];
    }

    uint digest[16];
    UNROLLED for (uint i = 0; i < 16; i++) {
        const uint4 *r = chain + i % 2 * 4;
        uint word = 2 + i / 8, byte = i / 2 % 4; // of column 8 + i / 2
        digest[i] = gather(word_of(r[0], word), word_of(r[1], word), word_of(r[2], word), word_of(r[3], word), byte);
    }
    write_digest(digests, item, digest, 16);
}
