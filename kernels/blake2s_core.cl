// BLAKE2s's compression function (RFC 7693), on the rows of its 4 x 4 matrix of words.
//
//   LANES   1 (default): a work item holds whole rows, as vectors, and `exchange` is not used
//           4: four neighbours hold a column each and trade words through `exchange`, which has one word for each work
//           item of the group. The whole group must then make the same calls
//   UNROLL  all ten rounds, so that the block's words are picked at compile time
//   TUNED   as in ptx.cl
#ifndef BLAKE2S_CORE_CL
#define BLAKE2S_CORE_CL
#include "quad.cl"

#ifndef LANES
#define LANES 1
#endif

// A `Row` is a work item's share of a row; `share` and `whole` convert.
#if LANES == 1
typedef uint4 Row;
FUNCTION Row rotr_row(Row row, uint n) { return rotl32x4(row, 32 - n); }
FUNCTION Row add_rows(Row a, Row b) { return EACH_OF_4(add_aside, a, b); }
FUNCTION Row share(uint4 row) { return row; }
FUNCTION uint4 whole(Row row, local uint *exchange) { return row; }
#elif LANES == 4
typedef uint Row;
FUNCTION Row rotr_row(Row row, uint n) { return rotr32(row, n); }
FUNCTION Row add_rows(Row a, Row b) { return a + b; }
FUNCTION Row share(uint4 row) {
    uint lane = get_local_id(0) % 4;
    return lane == 0 ? row.x : lane == 1 ? row.y : lane == 2 ? row.z : row.w;
}
FUNCTION uint4 whole(Row row, local uint *exchange) {
    barrier(CLK_LOCAL_MEM_FENCE);
    exchange[get_local_id(0)] = row;
    barrier(CLK_LOCAL_MEM_FENCE);
    return vload4(get_local_id(0) / 4, exchange);
}
#else
#error LANES must be 1 or 4
#endif

typedef struct {
    Row low, high;
} Blake2s;

#define BLAKE2S_IV_LOW (uint4)(0x6a09e667, 0xbb67ae85, 0x3c6ef372, 0xa54ff53a)
#define BLAKE2S_IV_HIGH (uint4)(0x510e527f, 0x9b05688c, 0x1f83d9ab, 0x5be0cd19)

// A line is a round: the order of the block's words for the columns, then for the diagonals.
constant uchar BLAKE2S_SIGMA[20][8] = {
    { 0,  1,  2,  3,  4,  5,  6,  7}, { 8,  9, 10, 11, 12, 13, 14, 15},
    {14, 10,  4,  8,  9, 15, 13,  6}, { 1, 12,  0,  2, 11,  7,  5,  3},
    {11,  8, 12,  0,  5,  2, 15, 13}, {10, 14,  3,  6,  7,  1,  9,  4},
    { 7,  9,  3,  1, 13, 12, 11, 14}, { 2,  6,  5, 10,  4,  0, 15,  8},
    { 9,  0,  5,  7,  2,  4, 10, 15}, {14,  1, 11, 12,  6,  8,  3, 13},
    { 2, 12,  6, 10,  0, 11,  8,  3}, { 4, 13,  7,  5, 15, 14,  1,  9},
    {12,  5,  1, 15, 14, 13,  4, 10}, { 0,  7,  6,  3,  9,  2,  8, 11},
    {13, 11,  7, 14, 12,  1,  3,  9}, { 5,  0, 15,  4,  8,  6,  2, 10},
    { 6, 15, 14,  9, 11,  3,  0,  8}, {12,  2, 13,  7,  1,  4, 10,  5},
    {10,  2,  8,  4,  7,  6,  1,  5}, {15, 11,  9, 14,  3, 12, 13,  0},
};

// The state before the first block, for a digest of 32 bytes.
FUNCTION void blake2s_start(Blake2s *state, uint key_bytes) {
    uint4 parameters = (uint4)(0x01010020 | key_bytes << 8, 0, 0, 0);
    state->low = share(BLAKE2S_IV_LOW ^ parameters);
    state->high = share(BLAKE2S_IV_HIGH);
}

FUNCTION Row blake2s_pick(const uint *block, constant uchar *order) {
    return share((uint4)(block[order[0]], block[order[2]], block[order[4]], block[order[6]]));
}

FUNCTION uint4 turn(uint4 row, bool left) { return left ? row.yzwx : row.wxyz; }

// `counter` is the number of bytes up to the end of this block, without padding.
FUNCTION void blake2s_compress(Blake2s *state, const uint *block, uint counter, bool last, local uint *exchange) {
    Row a = state->low, b = state->high, c = share(BLAKE2S_IV_LOW);
    Row d = share(BLAKE2S_IV_HIGH ^ (uint4)(counter, 0, last ? ~0u : 0, 0));
    UNROLLED for (uint pass = 0; pass < 20; pass++) {
        // G, on every column.
        a = add_rows(a, blake2s_pick(block, BLAKE2S_SIGMA[pass])) + b, d = rotr_row(d ^ a, 16);
        c += d, b = rotr_row(b ^ c, 12);
        a = add_rows(a, blake2s_pick(block, BLAKE2S_SIGMA[pass] + 1)) + b, d = rotr_row(d ^ a, 8);
        c += d, b = rotr_row(b ^ c, 7);
        // Even passes turn the diagonals into columns, and odd ones turn them back.
        b = share(turn(whole(b, exchange), pass % 2 == 0));
        c = share(whole(c, exchange).zwxy);
        d = share(turn(whole(d, exchange), pass % 2 == 1));
    }
    state->low ^= a ^ c;
    state->high ^= b ^ d;
}

FUNCTION void blake2s_finish(const Blake2s *state, uint *digest, local uint *exchange) {
    uint4 low = whole(state->low, exchange), high = whole(state->high, exchange);
    digest[0] = low.x, digest[1] = low.y, digest[2] = low.z, digest[3] = low.w;
    digest[4] = high.x, digest[5] = high.y, digest[6] = high.z, digest[7] = high.w;
}

#endif
