// scrypt's memory-hard ROMix (RFC 7914) in its two halves: filling a pad with successive states, and mixing rows of the
// pad back into the state. Each item's pad is contiguous, so that a row read at random uses whole cache lines.
//
// The including file sets PARTS (64-byte parts in a state, 2r), ROWS (states in a pad, N) and ROUNDS (of the core).
//
//   UNROLL  the loops over a state's parts, so that it can live in registers
//   TUNED   rows reach the pad through local memory, so that neighbouring work items write neighbouring words
//   GROUP   the largest work-group that does so
#ifndef ROMIX_CL
#define ROMIX_CL
#include "salsa.cl"

typedef enum { SALSA, CHACHA } Core;

#define ROW_QUADS (4 * PARTS)
// One spare quad after each row puts neighbours' rows in different banks.
#define STAGING_STRIDE (ROW_QUADS + 1)

// A kernel that fills declares `local uint4 staging[STAGING_QUADS]`.
#ifdef TUNED
#define STAGING_QUADS (GROUP * STAGING_STRIDE)
#define IN_TEAMS (get_local_size(0) % ROW_QUADS == 0 && get_local_size(0) <= GROUP)
#else
#define STAGING_QUADS 1
#define IN_TEAMS false
#endif

// A team of ROW_QUADS neighbours writes its members' rows one after another, a quad each.
FUNCTION void write_row_in_teams(global uint16 *pads, uint row, const uint16 *state, local uint4 *staging) {
    uint id = get_local_id(0), member = id % ROW_QUADS;
    UNROLLED for (uint i = 0; i < PARTS; i++) {
        local uint4 *part = staging + id * STAGING_STRIDE + 4 * i;
        part[0] = QUAD_OF(state[i], 0, 1, 2, 3), part[1] = QUAD_OF(state[i], 4, 5, 6, 7);
        part[2] = QUAD_OF(state[i], 8, 9, a, b), part[3] = QUAD_OF(state[i], c, d, e, f);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    local const uint4 *from = staging + (id - member) * STAGING_STRIDE + member;
    global uint4 *to = (global uint4 *)(pads + ((get_global_id(0) - member) * ROWS + row) * PARTS) + member;
    UNROLLED for (uint i = 0; i < ROW_QUADS; i++) to[i * ROWS * ROW_QUADS] = from[i * STAGING_STRIDE];
    barrier(CLK_LOCAL_MEM_FENCE);
}

FUNCTION void write_row(global uint16 *pads, uint row, const uint16 *state) {
    UNROLLED for (uint i = 0; i < PARTS; i++) pads[(get_global_id(0) * ROWS + row) * PARTS + i] = state[i];
}

// Chains the parts through the core, and puts the even results before the odd ones.
FUNCTION void block_mix(Core core, uint16 *state) {
    uint16 mixed[PARTS], part = state[PARTS - 1];
    UNROLLED for (uint i = 0; i < PARTS; i++) {
        part ^= state[i];
        part = core == SALSA ? salsa_core(part, ROUNDS) : chacha_core(part, ROUNDS);
        mixed[i / 2 + i % 2 * (PARTS / 2)] = part;
    }
    UNROLLED for (uint i = 0; i < PARTS; i++) state[i] = mixed[i];
}

FUNCTION void read_state(global const uint16 *states, uint16 *state) {
    UNROLLED for (uint i = 0; i < PARTS; i++) state[i] = states[get_global_id(0) * PARTS + i];
}

FUNCTION void write_state(global uint16 *states, const uint16 *state) {
    UNROLLED for (uint i = 0; i < PARTS; i++) states[get_global_id(0) * PARTS + i] = state[i];
}

FUNCTION void romix_fill(Core core, global const uint16 *seeds, global uint16 *pads, global uint16 *states,
                         local uint4 *staging) {
    uint16 state[PARTS];
    read_state(seeds, state);
    ROLLED for (uint row = 0; row < ROWS; row++) {
        if (IN_TEAMS) write_row_in_teams(pads, row, state, staging);
        else write_row(pads, row, state);
        block_mix(core, state);
    }
    write_state(states, state);
}

FUNCTION void romix_mix(Core core, global const uint16 *pads, global uint16 *states) {
    global const uint16 *pad = pads + get_global_id(0) * ROWS * PARTS;
    uint16 state[PARTS];
    read_state(states, state);
    ROLLED for (uint step = 0; step < ROWS; step++) {
        global const uint16 *row = pad + state[PARTS - 1].s0 % ROWS * PARTS;
        UNROLLED for (uint i = 0; i < PARTS; i++) state[i] ^= row[i];
        block_mix(core, state);
    }
    write_state(states, state);
}

#endif
