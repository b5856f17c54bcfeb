// ECHO-512 with no salt, one work item per message. The state is a 4 x 4 matrix of AES states, stored by column.
//
//   SBOX_ARGUMENT  the kernel has a last argument with the AES S-box, which SBOX_IN_GLOBAL needs
//
// The other defines are those of aes.cl, common.cl and message.cl.
#include "aes.cl"
#include "message.cl"

// BIG.SubWords on one cell: two AES rounds, the first keyed with a counter and the second with the salt.
FUNCTION uint4 big_sub_word(AesTable table, uint4 cell, uint counter) {
    return twisted_aes_round(table, twisted_aes_round(table, cell) ^ counter * twist(table, (uint4)(1, 0, 0, 0)));
}

// BIG.MixColumns on one column: AES's own step, on all 16 bytes of the cells at once.
FUNCTION void big_mix_column(uint4 *column) {
    uint4 a = column[0], b = column[1], c = column[2], d = column[3], ab = a ^ b, cd = c ^ d;
    column[0] = add_doubled(b ^ cd, ab);
    column[1] = add_doubled(a ^ cd, b ^ c);
    column[2] = add_doubled(ab ^ d, cd);
    column[3] = xor3(xor3(ab, cd, column[0]), column[1], column[2]); // a column keeps its sum
}

// Column by column, so that a GPU can mix one while it waits for the look-ups of the next. The even ones come first.
FUNCTION void big_round(AesTable table, uint4 *cells, uint counter, bool even_only) {
    uint4 before[16];
    UNROLLED for (uint i = 0; i < 16; i++) before[i] = cells[i];
    UNROLLED for (uint step = 0; step < 4; step++) {
        if (step >= 2 && even_only) continue;
        uint top = 4 * (step % 2 * 2 + step / 2);
        UNROLLED for (uint row = 0; row < 4; row++) {
            uint from = (top + 5 * row) % 16; // BIG.ShiftRows
            cells[top + row] = big_sub_word(table, before[from], counter + from);
        }
        big_mix_column(cells + top);
    }
}

// The digest is the first half of the last chaining value, which depends on the last round's even columns alone. So
// with `last`, the second half of `chain` is left wrong.
FUNCTION void compress(AesTable table, uint *chain, const uint *block, uint counter, bool last) {
    uint4 cells[16];
    UNROLLED for (uint i = 0; i < 8; i++) {
        cells[i] = quad_of(chain, i);
        cells[i + 8] = quad_of(block, i);
        xor_quad(chain, i, cells[i + 8]);
    }
    ROLLED for (uint round = 0; round < 10; round++) big_round(table, cells, counter + 16 * round, last && round == 9);
    UNROLLED for (uint i = 0; i < 8; i++) xor_quad(chain, i, cells[i] ^ cells[i + 8]);
}

#ifdef SBOX_ARGUMENT
#define ECHO_ARGUMENTS HASH_ARGUMENTS, global const uchar *sbox
#else
#define ECHO_ARGUMENTS HASH_ARGUMENTS
#endif

kernel void echo512(ECHO_ARGUMENTS) {
    AES_TABLE(table);
    size_t item = get_global_id(0);
    Message message = MESSAGE_OF(item);

    uint chain[32];
    UNROLLED for (uint i = 0; i < 32; i++) chain[i] = i % 4 ? 0 : 512;
    int last = last_block_at(message);
    ROLLED for (int at = 0; at <= last; at += 128) {
        uint block[32];
        read_words(message, at, 0x80, block, 32);
        if (at == last) { // the digest's length in bits at byte 110, and the message's at byte 112
            block[27] |= 512 << 16;
            block[28] = 8 * message.length;
        }
        compress(table, chain, block, bit_counter(message, at), at == last);
    }
    write_digest(digests, item, chain, 16);
}
