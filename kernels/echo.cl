// ECHO-512 with no salt, one work item per message. The state is a 4 x 4 matrix of AES states, stored by column.
//
//   SBOX_ARGUMENT  the kernel has a last argument with the AES S-box, which SBOX_IN_GLOBAL needs
//
// The other defines are those of aes.cl, common.cl and message.cl.
#include "aes.cl"
#include "message.cl"

// One AES round on the cells that BIG.ShiftRows moves into the even columns (`parity` 0) or the odd ones (1).
// Cell i has the key `key + i * step`.
FUNCTION void encrypt_cells(AesTable table, uint4 *cells, uint parity, uint key, uint step) {
    UNROLLED for (uint pair = 0; pair < 8; pair++) {
        uint i = 2 * pair + (pair / 2 + parity) % 2;
        cells[i] = aes_round(table, cells[i]);
        cells[i].x ^= key + i * step;
    }
}

// Two AES rounds on each cell: the first keyed with a counter that goes up from cell to cell, the second with the salt.
FUNCTION void big_sub_words(AesTable table, uint4 *cells, uint counter, bool even_only) {
    ROLLED for (int first = 1; first >= 0; first--) {
        UNROLLED for (uint parity = 0; parity < 2; parity++)
            if (parity == 0 || !even_only) encrypt_cells(table, cells, parity, counter * first, first);
    }
}

FUNCTION uint4 double_cell(uint4 x) {
    return (uint4)(double_bytes(x.x), double_bytes(x.y), double_bytes(x.z), double_bytes(x.w));
}

// BIG.ShiftRows, then BIG.MixColumns: AES's own steps, on all 16 bytes of the cells at once.
FUNCTION void big_shift_and_mix(uint4 *cells) {
    uint4 shifted[16];
    UNROLLED for (uint i = 0; i < 16; i++) shifted[i] = cells[(i + i % 4 * 4) % 16];
    UNROLLED for (uint top = 0; top < 16; top += 4) {
        uint4 a = shifted[top], b = shifted[top + 1], c = shifted[top + 2], d = shifted[top + 3];
        uint4 ab2 = double_cell(a ^ b), bc2 = double_cell(b ^ c), cd2 = double_cell(c ^ d);
        cells[top] = ab2 ^ (b ^ c) ^ d;
        cells[top + 1] = bc2 ^ (c ^ d) ^ a;
        cells[top + 2] = cd2 ^ (a ^ b) ^ d;
        cells[top + 3] = ab2 ^ bc2 ^ cd2 ^ (a ^ b) ^ c;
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
    ROLLED for (uint round = 0; round < 10; round++) {
        big_sub_words(table, cells, counter + 16 * round, last && round == 9);
        big_shift_and_mix(cells);
    }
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
