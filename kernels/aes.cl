// What the AES-based hashes share: the S-box and table layout (SHAvite-3, ECHO, Groestl), and the AES round and block
// counter (the first two). Words are columns, with row 0 in the lowest byte.
//
// By default a work-group shares one table in local memory, which joins SubBytes and MixColumns.
//
//   TUNED             each entry of a table is repeated across all the banks of a GPU's local memory (32 KiB a table),
//                     and neighbouring work items read different copies, so that no look-up waits for another
//   DP4A              an entry's address takes one PTX instruction; builds only for NVIDIA's GPUs from sm_61 on
//   SBOX_IN_CONSTANT  no such table: the AES round reads the S-box from constant memory and multiplies each time
//   SBOX_IN_GLOBAL    the same, from the kernel's argument `sbox`
#ifndef AES_CL
#define AES_CL
#include "message.cl"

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

// Doubles each of four bytes in AES's field.
FUNCTION uint double_bytes(uint x) { return (x << 1 & 0xfefefefe) ^ (x >> 7 & 0x01010101) * 0x1b; }

#ifdef TUNED
#define COPIES_OF(Entry) (128 / (uint)sizeof(Entry))
#else
#define COPIES_OF(Entry) 1
#endif

// A table in local memory, as one work item sees it.
typedef struct {
    local const uchar *bytes;
    uint stride; // bytes from the entries for one value to those for the next
    uint copy;   // bytes from the first copy of an entry to this work item's
} Table;

// Not a function, because Oclgrind cannot run an inlined one that returns a struct.
#define TABLE_OF(entries, Entry) \
    {(local const uchar *)entries, sizeof(Entry) * COPIES_OF(Entry), get_local_id(0) % COPIES_OF(Entry) * sizeof(Entry)}

// The entry for byte number `byte` of `word`.
FUNCTION local const void *find_entry(Table table, uint word, uint byte) {
#ifdef DP4A
    uint offset; // the dot product of the word's bytes with (stride, 0, 0, 0), or the like, plus `copy`
    __asm__("dp4a.u32.u32 %0, %1, %2, %3;" : "=r"(offset) : "r"(word), "r"(table.stride << 8 * byte), "r"(table.copy));
#else
    uint offset = (word >> 8 * byte & 0xff) * table.stride | table.copy;
#endif
    return table.bytes + offset;
}

// What MixColumns makes of a column with `byte` in row 0 and zeros below: 2, 1, 1 and 3 times that byte.
FUNCTION uint aes_mix(uint byte) { return double_bytes(byte) * 0x01000001 ^ byte * 0x01010100; }

// AES_TABLE declares `name` at the top of a kernel. `aes_look_up` substitutes one byte of a word and mixes it.
#if defined SBOX_IN_CONSTANT || defined SBOX_IN_GLOBAL
#ifdef SBOX_IN_CONSTANT
typedef constant uchar *AesTable;
#define AES_TABLE(name) AesTable name = SBOX
#else
typedef global const uchar *AesTable;
#define AES_TABLE(name) AesTable name = sbox
#endif

FUNCTION uint aes_look_up(AesTable table, uint word, uint byte) { return aes_mix(table[word >> 8 * byte & 0xff]); }
#else
typedef Table AesTable;
#define AES_TABLE(name)                        \
    local uint entries[256 * COPIES_OF(uint)]; \
    fill_aes_table(entries);                   \
    AesTable name = TABLE_OF(entries, uint)

FUNCTION void fill_aes_table(local uint *entries) {
    const uint copies = COPIES_OF(uint);
    ROLLED for (uint value = get_local_id(0); value < 256; value += get_local_size(0)) {
        uint entry = aes_mix(SBOX[value]);
        // Neighbours start at different copies, and so in different banks.
        ROLLED for (uint copy = 0; copy < copies; copy++) entries[value * copies + (value + copy) % copies] = entry;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
}

FUNCTION uint aes_look_up(AesTable table, uint word, uint byte) {
    return *(local const uint *)find_entry(table, word, byte);
}
#endif

// One column of a round's result, which takes row 0 from `a`, row 1 from `b` and so on.
FUNCTION uint aes_column(AesTable table, uint a, uint b, uint c, uint d) {
    return aes_look_up(table, a, 0) ^ rotl32(aes_look_up(table, b, 1), 8) ^ rotl32(aes_look_up(table, c, 2), 16) ^
           rotl32(aes_look_up(table, d, 3), 24);
}

// SubBytes, ShiftRows and MixColumns, with no key.
FUNCTION uint4 aes_round(AesTable table, uint4 s) {
    return (uint4)(aes_column(table, s.x, s.y, s.z, s.w), aes_column(table, s.y, s.z, s.w, s.x),
                   aes_column(table, s.z, s.w, s.x, s.y), aes_column(table, s.w, s.x, s.y, s.z));
}

// SHAvite-3 and ECHO see their blocks and chaining values as rows of AES states.
FUNCTION uint4 quad_of(const uint *words, uint i) {
    return (uint4)(words[4 * i], words[4 * i + 1], words[4 * i + 2], words[4 * i + 3]);
}

FUNCTION void xor_quad(uint *words, uint i, uint4 quad) {
    words[4 * i] ^= quad.x;
    words[4 * i + 1] ^= quad.y;
    words[4 * i + 2] ^= quad.z;
    words[4 * i + 3] ^= quad.w;
}

// Both have blocks of 128 bytes, and padding that ends in 18 bytes of lengths.
//
// The result is signed so that a compiler cannot prove that the loop over blocks is entered. Where PoCL 3.1 can, in a
// kernel with a barrier, it runs that loop equally often for all of a group's work items, whatever their lengths.
FUNCTION int last_block_at(Message message) { return ((int)message.length + 18) / 128 * 128; }

// Both count the message's bits up to the end of the block at byte `at`, but 0 for a block that holds none of them.
FUNCTION uint bit_counter(Message message, uint at) {
    return at < message.length ? 8 * min(message.length, at + 128) : 0;
}

#endif
