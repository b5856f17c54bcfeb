// CubeHash160+16/32+160-512, the second-round SHA-3 candidate. The state is a low and a high half, each of four rows
// of four words.
//
//   LANES     1 (the default), 2 or 4 neighbouring work items share a message, and divide the rows of each half
//   GROUP     with several lanes, the largest work-group size
//   UNROLL    the state lies in registers, where a swap is only a renaming
//   BUILTINS  as in common.cl
#include "message.cl"

#ifndef LANES
#define LANES 1
#endif
#define ROWS (4 / LANES) // of each half, in one work item

// The words 64, 32, 16 and zeros after 160 rounds.
constant uint4 INITIAL_ROWS[8] = {
    (uint4)(0x2aea2a61, 0x50f494d4, 0x2d538b8b, 0x4167d83e), (uint4)(0x3fee2313, 0xc701cf8c, 0xcc39968e, 0x50ac5695),
    (uint4)(0x4d42c787, 0xa647a8b3, 0x97cf0bef, 0x825b4537), (uint4)(0xeef864d2, 0xf22090c4, 0xd0e5cd33, 0xa23911ae),
    (uint4)(0xfcd398d9, 0x148fe485, 0x1b017bef, 0xb6444532), (uint4)(0x6a536159, 0x2ff5781c, 0x91fa7934, 0x0dbadea9),
    (uint4)(0xd65c8a2b, 0xa5a70e75, 0xb1c62456, 0xbc796576), (uint4)(0x1921c8f7, 0xe7989af1, 0x7795d246, 0xd43e3b44),
};

#if LANES == 1
typedef uint Exchange; // a work item that is alone has nothing to exchange
#define DECLARE_EXCHANGE(name) Exchange name = 0

FUNCTION uint longest_in_group(Exchange exchange, uint blocks) { return blocks; }
#else
typedef struct {
    uint4 rows[GROUP * ROWS]; // the low half of each message in turn
    uint longest;
} SharedRows;
typedef local SharedRows *Exchange;
#define DECLARE_EXCHANGE(name) local SharedRows name[1]

FUNCTION uint longest_in_group(Exchange exchange, uint blocks) {
    if (get_local_id(0) == 0) exchange->longest = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    atomic_max(&exchange->longest, blocks);
    barrier(CLK_LOCAL_MEM_FENCE);
    return exchange->longest;
}
#endif

// Lets the other lanes see this one's rows of the low half. The whole work-group must call it together.
FUNCTION void share_rows(Exchange exchange, const uint4 *low) {
#if LANES > 1
    barrier(CLK_LOCAL_MEM_FENCE);
    UNROLLED for (uint i = 0; i < ROWS; i++) exchange->rows[get_local_id(0) * ROWS + i] = low[i];
    barrier(CLK_LOCAL_MEM_FENCE);
#endif
}

// The row of the low half whose number differs from that of low[i] in the bits of `flip`. If it is another lane's, it
// must have been shared.
FUNCTION uint4 low_row(Exchange exchange, const uint4 *low, uint i, uint flip) {
#if LANES > 1
    if (flip >= ROWS) return exchange->rows[(get_local_id(0) * ROWS + i) ^ flip];
#endif
    return low[i ^ flip];
}

FUNCTION uint4 rotate_row(uint4 row, uint n) {
    return (uint4)(rotl32(row.x, n), rotl32(row.y, n), rotl32(row.z, n), rotl32(row.w, n));
}

// Add, rotate, swap, xor, swap. The low half swaps whole rows and the high half words within rows, `distance` apart.
FUNCTION void half_round(Exchange exchange, uint4 *low, uint4 *high, uint rotation, uint distance) {
    if (distance >= ROWS) share_rows(exchange, low);
    uint4 swapped[ROWS];
    UNROLLED for (uint i = 0; i < ROWS; i++) swapped[i] = low_row(exchange, low, i, distance);
    UNROLLED for (uint i = 0; i < ROWS; i++) {
        uint4 sum = high[i] + low[i];
        low[i] = rotate_row(swapped[i], rotation) ^ sum;
        high[i] = distance == 2 ? sum.zwxy : sum.yxwz;
    }
}

// Two at a time, because every word is then back in the register where it began.
FUNCTION void rounds(Exchange exchange, uint4 *low, uint4 *high, uint count) {
    ROLLED for (uint round = 0; round < count; round += 2) {
        UNROLLED for (uint i = 0; i < 2; i++) {
            half_round(exchange, low, high, 7, 2);
            half_round(exchange, low, high, 11, 1);
        }
    }
}

FUNCTION void initialise(uint4 *low, uint4 *high, uint first_row) {
    UNROLLED for (uint i = 0; i < ROWS; i++) {
        low[i] = INITIAL_ROWS[first_row + i];
        high[i] = INITIAL_ROWS[4 + first_row + i];
    }
}

// A block goes into the first two rows.
FUNCTION void absorb(uint4 *low, uint first_row, Message message, uint block) {
    UNROLLED for (uint i = 0; i < ROWS; i++) {
        uint row = first_row + i;
        if (row >= 2) continue;
        uint words[4];
        read_words(message, 32 * block + 16 * row, 0x80, words, 4);
        low[i] ^= vload4(0, words);
    }
}

kernel void cubehash512(HASH_ARGUMENTS) {
    DECLARE_EXCHANGE(exchange);
    size_t item = get_global_id(0) / LANES;
    uint first_row = get_local_id(0) % LANES * ROWS;
    Message message = MESSAGE_OF(item);

    uint4 low[ROWS], high[ROWS];
    initialise(low, high, first_row);

    // So that all reach the same barriers, shorter messages idle through negative blocks and then start afresh.
    int blocks = message.length / 32 + 1;
    int start = blocks - (int)longest_in_group(exchange, blocks);
    ROLLED for (int block = start; block <= blocks; block++) {
        bool finalising = block == blocks;
        if (start < 0 && block == 0) initialise(low, high, first_row);
        if (block >= 0 && !finalising) absorb(low, first_row, message, block);
        if (finalising && first_row + ROWS == 4) high[ROWS - 1].w ^= 1;
        // PoCL 7.1 runs a loop of constant length for the whole work-group at once, also where the loop around it has
        // ended for some work items. A count that depends on the message prevents that.
        rounds(exchange, low, high, finalising ? 160 : 16);
    }

    share_rows(exchange, low);
    if (first_row == 0) {
        uint digest[16];
        UNROLLED for (uint row = 0; row < 4; row++) vstore4(low_row(exchange, low, 0, row), row, digest);
        write_digest(digests, item, digest, 16);
    }
}
