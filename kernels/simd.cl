// SIMD-512 (version 1.1), one work item per message. A uint8 is a row: one word for each of the eight Feistel ladders.
//
// A block is expanded by reading it as a polynomial and evaluating that at the 256 powers of 41 modulo 257. Point
// 16 r + c lies in row r and column c. The even and the odd columns are computed apart, as two halves of eight.
//
//   UNROLL         all steps are unrolled, and the expanded block lies in registers
//   MESSAGE_BYTES  with UNROLL, so are the blocks: powers of 41, zero bytes and the final block's expansion fold away
//   BUILTINS       as in common.cl
//   TUNED          as in ptx.cl
#include "message.cl"
#include "ptx.cl"

#ifdef MESSAGE_BYTES
#define UNROLLED_IF_FIXED UNROLLED
#else
#define UNROLLED_IF_FIXED ROLLED
#endif

// The rows A, B, C and D after compressing "SIMD-512 v1.1" into zeros.
constant uint8 INITIAL_ROWS[4] = {
    (uint8)(0x0ba16b95, 0x72f999ad, 0x9fecc2ae, 0xba3264fc, 0x5e894929, 0x8e9f30e5, 0x2f1daa37, 0xf0f2c558),
    (uint8)(0xac506643, 0xa90635a5, 0xe25b878b, 0xaab7878f, 0x88817f7a, 0x0a02892b, 0x559a7550, 0x598f657e),
    (uint8)(0x7eef60a1, 0x6b70e3e8, 0x9c1714d1, 0xb958e2a8, 0xab02675e, 0xed1c014f, 0xcd8d65bb, 0xfdb7a257),
    (uint8)(0x09254899, 0xd699c7bc, 0x9019b6dc, 0x2b9022e4, 0x8fa14956, 0x21bf9bd3, 0xb94d0943, 0x6ffddc22),
};

// 41^c and 41^-c modulo 257, for the even and the odd columns c.
constant int8 ROOTS[2] = {(int8)(1, -118, 46, -31, 60, 116, -67, -61), (int8)(41, 45, 87, 14, -110, -127, 80, 69)};
constant int8 INVERSE_ROOTS[2] = {
    (int8)(1, 98, 95, 58, 30, 113, 23, -59), (int8)(-94, 40, 65, -55, 7, -85, -106, -108),
};

// By round. The feed-forward steps use the last round's.
constant uint ROTATIONS[4][4] = {{3, 23, 17, 27}, {28, 19, 22, 7}, {29, 9, 15, 5}, {4, 13, 10, 25}};

// In step i, ladder j takes a word from ladder j ^ PARTNERS[i % 7].
constant uint PARTNERS[7] = {1, 6, 2, 3, 5, 7, 4};

// The order in which each round takes its eight rows of the expanded block.
constant uint ROW_ORDER[4][8] = {
    {4, 6, 0, 2, 7, 5, 3, 1}, {7, 3, 4, 0, 1, 5, 2, 6}, {1, 2, 7, 4, 6, 5, 0, 3}, {6, 0, 1, 7, 3, 5, 4, 2},
};

// Joins the lower or the upper halves of words. A final block's are constants if the length is, and PTX would not fold.
FUNCTION uint8 join(uint8 a, uint8 b, bool upper, bool is_final) {
#if defined USE_PTX && defined MESSAGE_BYTES
    if (!is_final) return upper ? EACH_OF_8(join_upper, a, b) : EACH_OF_8(join_lower, a, b);
#endif
    return upper ? UPPER_HALVES(a, b) : LOWER_HALVES(a, b);
}

// (n + 128) modulo 257 in the upper 16 bits, for |n| < 2^31 - 2^25. As 0x00ff00ff is almost 2^32 / 257, the product
// wraps to the fractional part of (n + 128.5) / 257, and is off by less than half a 257th. The 0x8000 rounds it.
FUNCTION uint8 residue(int8 n) {
    uint8 fraction = as_uint8(n) * 0x00ff00ffu + 0x80008000u;
    return (fraction >> 16) * 257u;
}

// n modulo 257, from -128 to 128.
FUNCTION int8 reduce(int8 n) { return as_int8(residue(n) >> 16) - 128; }

// 2^n modulo 257, at most 128 in size.
FUNCTION int power_of_2(uint n) { return (n & 8 ? -1 : 1) * (1 << (n & 7)); }

// Evaluates, at each column's root, the terms of the polynomial whose exponent is j modulo 16, into sums[j]. Only the
// block's first `bytes` can be other than zero. Each sum stays within 8 * 255 * 128 + 128.
FUNCTION void sum_terms(const uint *block, uint bytes, bool is_final, uint parity, int8 *sums) {
    UNROLLED for (uint j = 0; j < 16; j++) sums[j] = (int8)(0);

    // Every block gains X^255, and the final one X^253 too.
    int8 inverse = INVERSE_ROOTS[parity];
    sums[15] = inverse;
    if (is_final) sums[13] = reduce(inverse * inverse * inverse);

    int8 power = (int8)(1);
    UNROLLED_IF_FIXED for (uint at = 0; at < 128; at += 16) {
        if (at >= bytes) continue;
        UNROLLED for (uint j = 0; j < 16; j++) {
            sums[j] += power * (int)(block[at / 4 + j / 4] >> 8 * (j % 4) & 0xff);
            power = reduce(power * ROOTS[parity]);
        }
    }
}

// Row r is the sum over j of sums[j] * 2^(j r), because 41^16 is 2: a 16-point transform, done as four by four. It
// multiplies sizes by at most 34 * 225, so nothing needs reducing before the end. points[r] gets the residues of row r
// in its lower 16 bits, and those of row r + 8 in its upper.
FUNCTION void transform(int8 *sums, uint8 *points, bool is_final) {
    UNROLLED for (uint j = 0; j < 4; j++) {
        int8 even_sum = sums[j] + sums[j + 8], even_difference = sums[j] - sums[j + 8];
        int8 odd_sum = sums[j + 4] + sums[j + 12], odd_difference = sums[j + 4] - sums[j + 12];
        sums[j] = even_sum + odd_sum;
        sums[j + 4] = even_difference + odd_difference * 16;
        sums[j + 8] = even_sum - odd_sum;
        sums[j + 12] = even_difference - odd_difference * 16;
    }
    UNROLLED for (uint r = 0; r < 8; r++) {
        const int8 *part = sums + r % 4 * 4;
        int8 even = part[0] + part[2] * power_of_2(2 * r);
        int8 odd = part[1] * power_of_2(r) + part[3] * power_of_2(3 * r);
        points[r] = join(residue(even + odd), residue(even - odd), true, is_final);
    }
}

// Takes 128 from both residues in a word and multiplies them by `factor`, modulo 2^16. A bias of 2^15 keeps the lower
// product from borrowing from the upper.
FUNCTION uint8 inner_code(uint8 residues, uint factor) {
    return (residues * factor + (0x8000u - 0x00800080u * factor)) ^ 0x8000u;
}

// Rounds 0 and 1 pair neighbouring columns; rounds 2 and 3 pair rows that are eight apart.
FUNCTION uint8 expanded_row(const uint8 *even, const uint8 *odd, uint step, bool is_final) {
    uint round = step / 8, r = ROW_ORDER[round][step % 8];
    if (round < 2) return inner_code(join(even[r], odd[r], round == 1, is_final), 185);
    return inner_code(round == 2 ? even[r] : odd[r], 233);
}

#ifdef BUILTINS
FUNCTION uint8 rotate_row(uint8 row, uint n) { return rotate(row, (uint8)(n)); }
FUNCTION uint8 choose(uint8 mask, uint8 ones, uint8 zeros) { return bitselect(zeros, ones, mask); }
#else
FUNCTION uint8 rotate_row(uint8 row, uint n) { return row << n | row >> (32 - n); }
FUNCTION uint8 choose(uint8 mask, uint8 ones, uint8 zeros) { return (mask & ones) | (~mask & zeros); }
#endif

// Whole vectors are quicker to compile.
#ifdef USE_PTX
FUNCTION uint8 add_rows(uint8 a, uint8 b) { return EACH_OF_8(add_aside, a, b); }
#else
FUNCTION uint8 add_rows(uint8 a, uint8 b) { return a + b; }
#endif

FUNCTION uint8 majority(uint8 a, uint8 b, uint8 c) { return (a & b) | (c & (a | b)); }

// Word j of the result is word j ^ partner of the row.
FUNCTION uint8 swap_ladders(uint8 row, uint partner) {
    if (partner & 1) row = row.s10325476;
    if (partner & 2) row = row.s23016745;
    if (partner & 4) row = row.s45670123;
    return row;
}

FUNCTION void feistel_step(uint8 *rows, uint8 words, uint step) {
    constant uint *rotations = ROTATIONS[step < 32 ? step / 8 : 3];
    uint8 a = rows[0], b = rows[1], c = rows[2], d = rows[3];
    uint8 sum = add_rows(step % 8 < 4 ? choose(a, b, c) : majority(a, b, c), add_rows(d, words));
    uint8 rotated = rotate_row(a, rotations[step % 4]);
    rows[0] = rotate_row(sum, rotations[(step + 1) % 4]) + swap_ladders(rotated, PARTNERS[step % 7]);
    rows[1] = rotated;
    rows[2] = b;
    rows[3] = c;
}

FUNCTION void compress(uint8 *rows, const uint *block, uint bytes, bool is_final) {
    uint8 points[2][8];
    UNROLLED_IF_FIXED for (uint parity = 0; parity < 2; parity++) {
        int8 sums[16];
        sum_terms(block, bytes, is_final, parity, sums);
        transform(sums, points[parity], is_final);
    }

    uint8 chain[4];
    UNROLLED for (uint i = 0; i < 4; i++) {
        chain[i] = rows[i];
        rows[i] ^= vload8(i, block);
    }
    UNROLLED for (uint step = 0; step < 32; step++)
        feistel_step(rows, expanded_row(points[0], points[1], step, is_final), step);
    UNROLLED for (uint i = 0; i < 4; i++) feistel_step(rows, chain[i], 32 + i);
}

kernel void simd512(HASH_ARGUMENTS) {
    size_t item = get_global_id(0);
    Message message = MESSAGE_OF(item);
    if (overflows_slot(message)) return;

    uint8 rows[4];
    UNROLLED for (uint i = 0; i < 4; i++) rows[i] = INITIAL_ROWS[i];

    // The message is filled up with zeros, without a marker. A final block holds its length in bits.
    uint blocks = (message.length + 127) / 128;
    UNROLLED_IF_FIXED for (uint i = 0; i <= blocks; i++) {
        bool is_final = i == blocks;
        uint block[32];
        read_words(message, 128 * i, 0, block, 32);
        if (is_final) block[0] = 8 * message.length;
        compress(rows, block, is_final ? 4 : message.length - 128 * i, is_final);
    }

    uint digest[16];
    vstore8(rows[0], 0, digest);
    vstore8(rows[1], 1, digest);
    write_digest(digests, item, digest, 16);
}
