// NeoScrypt (N = 128, r = 2) of an 80-byte header, in six stages. FastKDF expands the header to a seed. One copy of
// that goes through ROMix with Salsa20 and one with ChaCha20, and their XOR salts a second FastKDF. Its defines are
// those of romix.cl, fastkdf.cl, blake2s_core.cl and common.cl.
#define PARTS 4
#define ROWS 128
#define ROUNDS 20
#include "fastkdf.cl"
#include "romix.cl"

kernel void neoscrypt_expand(global const uint *headers, global uint4 *seeds) {
    RING_SPACE uint memory[RINGS_WORDS];
    Ring password = PASSWORD_RING(memory), salt = SALT_RING(memory);
    size_t item = get_global_id(0);
    global const uint *header = headers + item * HEADER_WORDS;
    ROLLED for (uint i = 0; i < RING_WORDS; i++) *ring_word(salt, i) = header[i % HEADER_WORDS];
    fastkdf(header, password, salt, seeds + item * 16, 16);
}

kernel void neoscrypt_salsa_fill(global const uint16 *seeds, global uint16 *pads, global uint16 *states) {
    local uint4 staging[STAGING_QUADS];
    romix_fill(SALSA, seeds, pads, states, staging);
}

kernel void neoscrypt_salsa_mix(global const uint16 *pads, global uint16 *states) { romix_mix(SALSA, pads, states); }

kernel void neoscrypt_chacha_fill(global const uint16 *seeds, global uint16 *pads, global uint16 *states) {
    local uint4 staging[STAGING_QUADS];
    romix_fill(CHACHA, seeds, pads, states, staging);
}

kernel void neoscrypt_chacha_mix(global const uint16 *pads, global uint16 *states) { romix_mix(CHACHA, pads, states); }

kernel void neoscrypt_finish(global const uint *headers, global const uint *salsa, global const uint *chacha,
                             global uint4 *digests) {
    RING_SPACE uint memory[RINGS_WORDS];
    Ring password = PASSWORD_RING(memory), salt = SALT_RING(memory);
    size_t item = get_global_id(0);
    ROLLED for (uint i = 0; i < RING_WORDS; i++)
        *ring_word(salt, i) = salsa[item * RING_WORDS + i] ^ chacha[item * RING_WORDS + i];
    fastkdf(headers + item * HEADER_WORDS, password, salt, digests + item * 2, 2);
}
