// scrypt with N = 1024, r = 1, p = 1 and an 80-byte header as password and salt, in four stages. Its defines are those
// of romix.cl, sha256_core.cl and common.cl.
#define PARTS 2
#define ROWS 1024
#define ROUNDS 8
#include "pbkdf2.cl"
#include "romix.cl"

kernel void scrypt_expand(global const uint *headers, global uint *states) {
    size_t item = get_global_id(0);
    pbkdf2(headers + item * 20, headers + item * 20, 20, states + item * 32, 32);
}

kernel void scrypt_fill(global uint16 *states, global uint16 *pads) {
    local uint4 staging[STAGING_QUADS];
    romix_fill(SALSA, states, pads, states, staging);
}

kernel void scrypt_mix(global const uint16 *pads, global uint16 *states) { romix_mix(SALSA, pads, states); }

kernel void scrypt_finish(global const uint *headers, global const uint *states, global uint *digests) {
    size_t item = get_global_id(0);
    pbkdf2(headers + item * 20, states + item * 32, 32, digests + item * 8, 8);
}
