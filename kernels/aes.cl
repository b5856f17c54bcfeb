// What the AES-based hashes share: the S-box and table layout (SHAvite-3, ECHO, Groestl), and the AES round and block
// counter (the first two). Words are columns, with row 0 in the lowest byte.
//
// By default a work-group shares one table in local memory, which joins SubBytes and MixColumns.
//
//   TUNED             each entry of a table is repeated across all the banks of a GPU's local memory (32 KiB a table),
//                     and neighbouring work items read different copies, so that no look-up waits for another;
//                     also as in ptx.cl
//   SBOX_IN_CONSTANT  no such table: the AES round reads the S-box from constant memory and multiplies each time
//   SBOX_IN_GLOBAL    the same, from the kernel's argument `sbox`
#ifndef AES_CL
#define AES_CL
#include "message.cl"
#include "ptx.cl"

constant uchar SBOX[256] = {
    0x63, 0x7c, 0x77, 0x7b, 0xf2, 0x6b, 0x6f, 0xc5, 0x30, 0x01, 0x67, 0x2b, 0xfe, 0xd7, 0xab, 0x76,
    0xca, 0x82, 0xc9, 0x7d, 0xfa, 0x59, 0x47, 0xf0, 0xad, 0xd4, 0xa2, 0xaf, 0x9c, 0xa4, 0x72, 0xc0,
    0xb7, 0xfd, 0x93, 0x26, 0x36, 0x3f, 0xf7, 0xcc, 0x34, 0xa5, 0xe5, 0xf1, 0x71, 0xd8, 0x31, 0x15,
    0x04, 0xc7, 0x23, 0xc3, 0x18, 0x96, 0x05, 0x9a, 0x07, 0x12, 0x80, 0xe2, 0xeb, 0x27, 0xb2, 0x75,
    0x09, 0x83, 0x2c, 0x1a, 0x1b, 0x6e, 0x5a, 0xa0, 0x52, 0x3b, 0xd6, 0xb3, 0x29, 0xe3, 0x2f, 0x84,
    0x53, 0xd1, 0x00, 0xed, 0x20, 0xfc, 0xb1, 0x5b, 0x6a, 0xcb, 0xbe, 0x39, 0x4a, 0x4c, 0x58, 0xcf,
    0xd0, 0xef, 0xaa, 0xfb, 0x43, 0x4d, 0x33, 0x85, 0x45, 0xf9, 0x02, 0x7f, 0x50, 0x3c, 0x9f, 0xa8,
    0x51, 0xa3, 0x40, 0x8f, 0x92, 0x9d, 0x38, 0xf5, 0xbc, 0xb6, 0xda, 0x21, 0x10, 0xff, 0xf3, 0xd2,
    0xcd, 0x0c, 0x13, 0xec, 0x5f, 0x97, 0x44, 0x17, 0xc4, 0xa7, 0x7e, 0x3d, 0x64, 0x5d, 0x19, 0x73,
    0x60, 0x81, 0x4f, 0xdc, 0x22, 0x2a, 0x90, 0x88, 0x46, 0xee, 0xb8, 0x14, 0xde, 0x5e, 0x0b, 0xdb,
    0xe0, 0x32, 0x3a, 0x0a, 0x49, 0x06, 0x24, 0x5c, 0xc2, 0xd3, 0xac, 0x62, 0x91, 0x95, 0xe4, 0x79,
    0xe7, 0xc8, 0x37, 0x6d, 0x8d, 0xd5, 0x4e, 0xa9, 0x6c, 0x56, 0xf4, 0xea, 0x65, 0x7a, 0xae, 0x08,
    0xba, 0x78, 0x25, 0x2e, 0x1c, 0xa6, 0xb4, 0xc6, 0xe8, 0xdd, 0x74, 0x1f, 0x4b, 0xbd, 0x8b, 0x8a,
    0x70, 0x3e, 0xb5, 0x66, 0x48, 0x03, 0xf6, 0x0e, 0x61, 0x35, 0x57, 0xb9, 0x86, 0xc1, 0x1d, 0x9e,
    0xe1, 0xf8, 0x98, 0x11, 0x69, 0xd9, 0x8e, 0x94, 0x9b, 0x1e, 0x87, 0xe9, 0xce, 0x55, 0x28, 0xdf,
    0x8c, 0xa1, 0x89, 0x0d, 0xbf, 0xe6, 0x42, 0x68, 0x41, 0x99, 0x2d, 0x0f, 0xb0, 0x54, 0xbb, 0x16,
};

// 0xff for each byte of `a` whose highest bit is set.
BYTE_PERMUTATION(byte_signs, 0xba98, (a >> 7 & 0x01010101) * 0xff)

// `sum + 2 * x` in AES's field, for each of 16 bytes.
FUNCTION uint4 add_doubled(uint4 sum, uint4 x) {
    uint4 overflows = EACH_OF_4(byte_signs, x, x);
    return xor_and(xor_and(sum, x << 1, (uint4)(0xfefefefe)), overflows, (uint4)(0x1b1b1b1b));
}

// A word with `byte` wherever `once` has a byte of 1, plus twice `byte` wherever `twice` has.
FUNCTION uint multiples(uint byte, uint once, uint twice) {
    return byte * once ^ (byte << 1 ^ (byte >> 7) * 0x11b) * twice;
}

#if defined TUNED && !defined SBOX_IN_CONSTANT && !defined SBOX_IN_GLOBAL
#define COPIES 32
#else
#define COPIES 1
#endif

// A table in local memory, as one work item sees it.
typedef struct {
    local const uchar *bytes;
    uint copy; // the one that this work item reads
} Table;

// Declares `name` at the top of a kernel: the `multiples` of the S-box's values, rotated by `turn` bits in the copies
// from 16 on. Not a function, because Oclgrind cannot run an inlined one that returns a struct.
#define LOCAL_TABLE(name, once, twice, turn) \
    local uint entries[256 * COPIES];        \
    fill_table(entries, once, twice, turn);  \
    Table name = {(local const uchar *)entries, get_local_id(0) % COPIES}

FUNCTION void fill_table(local uint *entries, uint once, uint twice, uint turn) {
    ROLLED for (uint value = get_local_id(0); value < 256; value += get_local_size(0)) {
        uint entry = multiples(SBOX[value], once, twice);
        // Neighbours start at different copies, and so in different banks.
        UNROLLED for (uint i = 0; i < COPIES; i++) {
            uint copy = (value ^ i) % COPIES;
            entries[value * COPIES + copy] = copy & 16 ? rotl32(entry, turn) : entry;
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
}

// The entry for byte number `byte` of `word`, from this work item's copy with the bits of `flip` inverted.
FUNCTION uint look_up(Table table, uint word, uint byte, uint flip) {
    return *(local const uint *)(table.bytes + scale_byte(word, byte, 4 * COPIES, 4 * (table.copy ^ flip)));
}

// MixColumns makes 2, 1, 1 and 3 times a byte of a column that has it in row 0 and zeros below.
#define AES_ONCE 0x01010100
#define AES_TWICE 0x01000001

// AES_TABLE declares `name` at the top of a kernel. `aes_look_up` substitutes one byte of a word and mixes it, as from
// row 0 of a column.
#if defined SBOX_IN_CONSTANT || defined SBOX_IN_GLOBAL
#ifdef SBOX_IN_CONSTANT
typedef constant uchar *AesTable;
#define AES_TABLE(name) AesTable name = SBOX
#else
typedef global const uchar *AesTable;
#define AES_TABLE(name) AesTable name = sbox
#endif

FUNCTION uint aes_look_up(AesTable table, uint word, uint byte) {
    return multiples(table[word >> 8 * byte & 0xff], AES_ONCE, AES_TWICE);
}
#else
typedef Table AesTable;
#define AES_TABLE(name) LOCAL_TABLE(name, AES_ONCE, AES_TWICE, 16)

FUNCTION uint aes_look_up(AesTable table, uint word, uint byte) { return look_up(table, word, byte, 0); }
#endif

// `two_rows` is what row `row` (0 or 1) of `a` and row `row + 2` of `c` add to a column, moved up by `row`.
#if COPIES == 32
// The upper 16 copies are turned by two rows, which saves rotating. To keep out of each other's banks, the work items
// that own those take the two rows in the opposite order, and so compute the column that is two further on.
FUNCTION uint two_rows(AesTable table, uint a, uint c, uint row) {
    uint first = row + table.copy / 16 * 2;
    return look_up(table, a, first, 0) ^ look_up(table, c, first ^ 2, 16);
}

FUNCTION uint4 twist(AesTable table, uint4 s) { return table.copy & 16 ? s.zwxy : s; }
#else
FUNCTION uint two_rows(AesTable table, uint a, uint c, uint row) {
    return aes_look_up(table, a, row) ^ rotl32(aes_look_up(table, c, row + 2), 16);
}

FUNCTION uint4 twist(AesTable table, uint4 s) { return s; }
#endif

// One column of a round's result, which takes row 0 from `a`, row 1 from `b` and so on.
FUNCTION uint aes_column(AesTable table, uint a, uint b, uint c, uint d) {
    return two_rows(table, a, c, 0) ^ rotl32(two_rows(table, b, d, 1), 8);
}

// SubBytes, ShiftRows and MixColumns, with no key, and then `twist`. A twist commutes with those steps, and two cancel.
FUNCTION uint4 twisted_aes_round(AesTable table, uint4 s) {
    return (uint4)(aes_column(table, s.x, s.y, s.z, s.w), aes_column(table, s.y, s.z, s.w, s.x),
                   aes_column(table, s.z, s.w, s.x, s.y), aes_column(table, s.w, s.x, s.y, s.z));
}

// Blocks and chaining values are rows of quads.
FUNCTION uint4 quad_of(const uint *words, uint i) {
    return (uint4)(words[4 * i], words[4 * i + 1], words[4 * i + 2], words[4 * i + 3]);
}

FUNCTION void xor_quad(uint *words, uint i, uint4 quad) {
    words[4 * i] ^= quad.x;
    words[4 * i + 1] ^= quad.y;
    words[4 * i + 2] ^= quad.z;
    words[4 * i + 3] ^= quad.w;
}

// SHAvite-3 and ECHO have blocks of 128 bytes, and padding that ends in 18 bytes of lengths.
//
// The result is signed so that a compiler cannot prove that the loop over blocks is entered. Where PoCL can, it runs
// that loop equally often for all of a group's work items, whatever their lengths (docs/driver-bugs.md).
FUNCTION int last_block_at(Message message) { return ((int)message.length + 18) / 128 * 128; }

// Both count the message's bits up to the end of the block at byte `at`, but 0 for a block that holds none of them.
FUNCTION uint bit_counter(Message message, uint at) {
    return at < message.length ? 8 * min(message.length, at + 128) : 0;
}

#endif
