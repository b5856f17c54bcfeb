// Groestl-512 (the final-round version), one work item per message. A column is a uint2 with row 0 in its lowest byte.
//
// One table in local memory joins SubBytes and MixBytes for row 0; the other rows rotate its entries.
//
// TUNED and DP4A do for that table what they do in aes.cl. The other defines are those of common.cl and message.cl.
#include "aes.cl"
#include "message.cl"

// What MixBytes makes of a column with `byte` in row 0 and zeros below: 2, 7, 5, 3, 5, 4, 3 and 2 times that byte.
FUNCTION uint2 groestl_mix(uint byte) {
    uint twice = double_bytes(byte), four_times = double_bytes(twice);
    return byte * (uint2)(0x01010100, 0x00010001) ^ twice * (uint2)(0x01000101, 0x01010000) ^
           four_times * (uint2)(0x00010100, 0x00000101);
}

FUNCTION void fill_groestl_table(local uint2 *entries) {
    const uint copies = COPIES_OF(uint2);
    ROLLED for (uint value = get_local_id(0); value < 256; value += get_local_size(0)) {
        uint2 entry = groestl_mix(SBOX[value]);
        ROLLED for (uint copy = 0; copy < copies; copy++) entries[value * copies + (value + copy) % copies] = entry;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
}

FUNCTION uint2 look_up(Table table, uint word, uint byte) {
    return *(local const uint2 *)find_entry(table, word, byte);
}

// ShiftBytes: how many columns a row moves to the left, one hexadecimal digit each from row 0 on.
FUNCTION uint shift_of(bool q, uint row) { return (q ? 0x135b0246 : 0x0123456b) >> (28 - 4 * row) & 15; }

FUNCTION uint2 add_round_constant(uint2 column, bool q, uint place, uint round) {
    uint mark = place << 4 ^ round;
    return q ? (uint2)(~column.x, ~column.y ^ mark << 24) : (uint2)(column.x ^ mark, column.y);
}

FUNCTION uint2 down_one_row(uint2 column) {
    return (uint2)(column.x << 8 | column.y >> 24, column.y << 8 | column.x >> 24);
}

// One column after SubBytes, ShiftBytes and MixBytes. Row r adds its entry moved down by r rows. Four rows are a mere
// exchange of halves, so r and r + 4 go together, and Horner's rule leaves three rotations.
FUNCTION uint2 mixed_column(Table table, const uint2 *columns, bool q, uint place) {
    uint2 sum = (uint2)(0);
    UNROLLED for (int row = 3; row >= 0; row--) {
        uint2 upper = look_up(table, columns[(place + shift_of(q, row)) % 16].x, row);
        uint2 lower = look_up(table, columns[(place + shift_of(q, row + 4)) % 16].y, row);
        sum = down_one_row(sum) ^ upper ^ lower.yx;
    }
    return sum;
}

// The permutation P, or Q.
FUNCTION void permute(Table table, uint2 *columns, bool q) {
    ROLLED for (uint round = 0; round < 14; round++) {
        uint2 before[16];
        UNROLLED for (uint i = 0; i < 16; i++) before[i] = add_round_constant(columns[i], q, i, round);
        UNROLLED for (uint i = 0; i < 16; i++) columns[i] = mixed_column(table, before, q, i);
    }
}

kernel void groestl512(HASH_ARGUMENTS) {
    local uint2 entries[256 * COPIES_OF(uint2)];
    fill_groestl_table(entries);
    Table table = TABLE_OF(entries, uint2);
    size_t item = get_global_id(0);
    Message message = MESSAGE_OF(item);

    uint2 chain[16];
    UNROLLED for (uint i = 0; i < 16; i++) chain[i] = (uint2)(0, i == 15 ? swap32(512) : 0);

    // Each block m adds P(chain ^ m) and then Q(m) to the chain. The output transformation adds P(chain), which is the
    // first half of that for the zeros after the padding.
    int blocks = ((int)message.length + 8) / 128 + 1; // signed for the reason given at last_block_at
    ROLLED for (int pass = 0; pass <= 2 * blocks; pass++) {
        uint2 columns[16];
        UNROLLED for (uint i = 0; i < 16; i++) columns[i] = read_pair(message, pass / 2 * 128 + 8 * i, 0x80);
        if (pass / 2 == blocks - 1) columns[15].y = swap32(blocks);
        // Two calls, because the columns stay in registers only while the shifts are constants.
        if (pass % 2) {
            permute(table, columns, true);
        } else {
            UNROLLED for (uint i = 0; i < 16; i++) columns[i] ^= chain[i];
            permute(table, columns, false);
        }
        UNROLLED for (uint i = 0; i < 16; i++) chain[i] ^= columns[i];
    }

    uint digest[16];
    UNROLLED for (uint i = 0; i < 16; i++) digest[i] = i % 2 ? chain[8 + i / 2].y : chain[8 + i / 2].x;
    write_digest(digests, item, digest, 16);
}
