// Probes of the integer operations that hashes lean on. Each launch runs one, so that a failure names it.
//
//   UNROLL  the counts of shifts and rotations are constants; without it they are known only at run time
//
// An item has 64 bytes of input and 64 of result, both seen as lanes of the probe's type. A lane of the result comes
// from three of the input: `a` in the same place, `b` 16 bytes on and `c` 32 bytes on, wrapping round.
#include "common.cl" // for its loop marks; the probes call none of its functions

// In the order of the manifest's stages, which pass these numbers.
enum Operation {
    ROTATE_8, ROTATE_16, ROTATE_32, ROTATE_64,
    ROTATE_8X16, ROTATE_16X8, ROTATE_32X4, ROTATE_64X2,
    SHIFT_32, SHIFT_64, SHIFT_32X4, SHIFT_64X2,
    SHIFT_OR_32, SHIFT_OR_64,
    SWIZZLE_8X4, SWIZZLE_8X8, SWIZZLE_32X4,
    CAST_32, CAST_64, CAST_128,
    BITSELECT_32, MUL_HI_32, BITSELECT_64, MUL_HI_64, BITSELECT_32X4,
    UPSAMPLE_16, UPSAMPLE_32, UPSAMPLE_64,
    ATOMIC_LOCAL, BARRIER, ATOMIC_GLOBAL
};

// Every count that a lane has room for, and two past its width.
#define EACH_COUNT(Lane) UNROLLED for (uint n = 0; n < 8 * sizeof(Lane) + 2; n++)

// In these three, each step is a bijection of the running value, so no later step can hide a wrong one. The last takes
// its count from the data, which gives each lane of a vector its own.
#define DEFINE_ROTATIONS(Type, Lane)                                                                                   \
    FUNCTION Type rotations_##Type(Type a, Type b) {                                                                   \
        EACH_COUNT(Lane) a = rotate(a, (Type)((Lane)n)) + b;                                                           \
        return rotate(a, b);                                                                                           \
    }

#define DEFINE_SHIFTS(Type, Lane, Signed)                                                                              \
    FUNCTION Type shift_step_##Type(Type sum, Type a, Type b, Type n) {                                                \
        return ((sum + (a << n)) ^ a >> n) - as_##Type(as_##Signed(b) >> as_##Signed(n));                              \
    }                                                                                                                  \
    FUNCTION Type shifts_##Type(Type a, Type b, Type c) {                                                              \
        Type sum = c;                                                                                                  \
        EACH_COUNT(Lane) sum = shift_step_##Type(sum, a, b, (Type)((Lane)n));                                          \
        return shift_step_##Type(sum, a, b, c);                                                                        \
    }

// A rotation spelled as two shifts, which compilers recognise and replace.
#define DEFINE_SHIFT_ORS(Type)                                                                                         \
    FUNCTION Type shift_ors_##Type(Type a, Type b) {                                                                   \
        EACH_COUNT(Type) a = (a >> n | a << -n) + b;                                                                   \
        return a >> b | a << -b;                                                                                       \
    }

DEFINE_ROTATIONS(uchar, uchar)
DEFINE_ROTATIONS(ushort, ushort)
DEFINE_ROTATIONS(uint, uint)
DEFINE_ROTATIONS(ulong, ulong)
DEFINE_ROTATIONS(uchar16, uchar)
DEFINE_ROTATIONS(ushort8, ushort)
DEFINE_ROTATIONS(uint4, uint)
DEFINE_ROTATIONS(ulong2, ulong)
DEFINE_SHIFTS(uint, uint, int)
DEFINE_SHIFTS(ulong, ulong, long)
DEFINE_SHIFTS(uint4, uint, int4)
DEFINE_SHIFTS(ulong2, ulong, long2)
DEFINE_SHIFT_ORS(uint)
DEFINE_SHIFT_ORS(ulong)

// Swizzles on both sides of an assignment.
FUNCTION uint4 swizzles(uint4 a, uint4 b, uint4 c) {
    uint4 gathered;
    gathered.even = b.hi;
    gathered.wy = c.odd;
    return a.yzwx + gathered;
}

// A cast there and back would fold away, so each lane in between gets an odd factor of its own.
FUNCTION uint casts_32(uint a, uint b) {
    return as_uint(as_uchar4(a) * (uchar4)(3, 5, 7, 9)) ^ as_uint(as_ushort2(b) * (ushort2)(3, 5));
}

FUNCTION ulong casts_64(ulong a, ulong b) {
    return as_ulong(as_ushort4(a) * (ushort4)(3, 5, 7, 9)) ^ as_ulong(as_uint2(b) * (uint2)(3, 5));
}

FUNCTION uint4 casts_128(uint4 a, uint4 b) {
    return as_uint4(as_ulong2(a) * (ulong2)(3, 5)) ^ as_uint4(as_ushort8(b) * (ushort8)(3, 5, 7, 9, 11, 13, 15, 17));
}

#define PROBE(OPERATION, Type, expression)                                                                             \
    case OPERATION:                                                                                                    \
        ROLLED for (uint i = 0, lanes = 64 / sizeof(Type); i < lanes; i++) {                                           \
            global const Type *x = (global const Type *)(input + item);                                                \
            Type a = x[i], b = x[(i + lanes / 4) % lanes], c = x[(i + lanes / 2) % lanes];                             \
            ((global Type *)(result + item))[i] = expression;                                                          \
        }                                                                                                              \
        break;

kernel void builtins(global const uint16 *input, global uint16 *result, uint operation) {
    size_t item = get_global_id(0);
    switch (operation) {
        PROBE(ROTATE_8, uchar, rotations_uchar(a, b))
        PROBE(ROTATE_16, ushort, rotations_ushort(a, b))
        PROBE(ROTATE_32, uint, rotations_uint(a, b))
        PROBE(ROTATE_64, ulong, rotations_ulong(a, b))
        PROBE(ROTATE_8X16, uchar16, rotations_uchar16(a, b))
        PROBE(ROTATE_16X8, ushort8, rotations_ushort8(a, b))
        PROBE(ROTATE_32X4, uint4, rotations_uint4(a, b))
        PROBE(ROTATE_64X2, ulong2, rotations_ulong2(a, b))
        PROBE(SHIFT_32, uint, shifts_uint(a, b, c))
        PROBE(SHIFT_64, ulong, shifts_ulong(a, b, c))
        PROBE(SHIFT_32X4, uint4, shifts_uint4(a, b, c))
        PROBE(SHIFT_64X2, ulong2, shifts_ulong2(a, b, c))
        PROBE(SHIFT_OR_32, uint, shift_ors_uint(a, b))
        PROBE(SHIFT_OR_64, ulong, shift_ors_ulong(a, b))
        PROBE(SWIZZLE_8X4, uint, as_uint(as_uchar4(a).wzyx))
        PROBE(SWIZZLE_8X8, ulong, as_ulong(as_uchar8(a).s76543210))
        PROBE(SWIZZLE_32X4, uint4, swizzles(a, b, c))
        PROBE(CAST_32, uint, casts_32(a, b))
        PROBE(CAST_64, ulong, casts_64(a, b))
        PROBE(CAST_128, uint4, casts_128(a, b))
        PROBE(BITSELECT_32, uint, bitselect(a, b, c))
        PROBE(MUL_HI_32, uint, mul_hi(a, b) ^ as_uint(mul_hi(as_int(a), as_int(c))))
        PROBE(BITSELECT_64, ulong, bitselect(a, b, c))
        PROBE(MUL_HI_64, ulong, mul_hi(a, b) ^ as_ulong(mul_hi(as_long(a), as_long(c))))
        PROBE(BITSELECT_32X4, uint4, bitselect(a, b, c))
        PROBE(UPSAMPLE_16, ushort, upsample((uchar)a, (uchar)b))
        PROBE(UPSAMPLE_32, uint, upsample((ushort)a, (ushort)b))
        PROBE(UPSAMPLE_64, ulong, upsample((uint)a, (uint)b))
    }
}

// Takes a cell that starts as word 0 through every atomic function, with the other words as operands. What each returns
// shows what the one before it did. The first exchange finds what it compares with; the second does not.
#define DEFINE_ATOMICS(space)                                                                                          \
    FUNCTION uint16 atomics_##space(volatile space uint *cell, uint16 x) {                                             \
        uint16 seen = x;                                                                                               \
        seen.s0 = atomic_cmpxchg(cell, x.s0, x.s1);                                                                    \
        seen.s1 = atomic_cmpxchg(cell, ~x.s1, x.s2);                                                                   \
        seen.s2 = atomic_add(cell, x.s3);                                                                              \
        seen.s3 = atomic_sub(cell, x.s4);                                                                              \
        seen.s4 = atomic_inc(cell);                                                                                    \
        seen.s5 = atomic_xor(cell, x.s5);                                                                              \
        seen.s6 = atomic_dec(cell);                                                                                    \
        seen.s7 = atomic_min(cell, x.s6);                                                                              \
        seen.s8 = atomic_max(cell, x.s7);                                                                              \
        seen.s9 = atomic_and(cell, x.s8);                                                                              \
        seen.sa = atomic_or(cell, x.s9);                                                                               \
        seen.sb = atomic_xchg(cell, x.sa);                                                                             \
        seen.sc = *cell;                                                                                               \
        return seen;                                                                                                   \
    }

DEFINE_ATOMICS(local)
DEFINE_ATOMICS(global)

#define LARGEST_GROUP 256

// The probes in which a work-group acts together. No result depends on the group's size or on its other items.
kernel void group_builtins(global const uint16 *input, global uint16 *result, uint operation) {
    local uint16 mail[LARGEST_GROUP];
    local uint cells[LARGEST_GROUP], holders[LARGEST_GROUP], local_counter;
    size_t item = get_global_id(0);
    uint id = get_local_id(0), size = get_local_size(0);
    // Until the last barrier, the results lend their room to the global atomics.
    volatile global uint *global_cell = (global uint *)(result + item);
    volatile global uint *global_counter = (global uint *)(result + item - id) + 1;

    uint16 x = input[item];
    mail[id] = x;
    cells[id] = *global_cell = x.s0;
    if (id == 0) local_counter = *global_counter = 0;
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);

    uint ticket = 0;
    if (operation == BARRIER) {
        // The item at the other end of the group is the least likely to run in step with this one.
        mail[size - 1 - id] = 3 * mail[size - 1 - id] + 1;
    } else {
        x = operation == ATOMIC_LOCAL ? atomics_local(cells + id, x) : atomics_global(global_cell, x);
        ticket = operation == ATOMIC_LOCAL ? atomic_inc(&local_counter) : atomic_inc(global_counter);
        holders[ticket % size] = id;
    }
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);

    if (operation == BARRIER) {
        x = mail[id];
    } else {
        // All three are zero if every item was counted, and drew a ticket of its own, below the group's size.
        x.sd += (operation == ATOMIC_LOCAL ? local_counter : *global_counter) - size;
        x.se += holders[ticket % size] - id;
        x.sf += ticket / size;
    }
    barrier(CLK_GLOBAL_MEM_FENCE);
    result[item] = x;
}
