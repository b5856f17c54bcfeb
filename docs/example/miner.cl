// A miner's two kernels: one hashes the header with each nonce, and one lists the nonces that meet the target.
#include "sha256.h"

kernel void hash_nonces(global const uint *header, global uint *digests) {
    uint nonce = get_global_id(0), state[8];
    hash_header(header, reverse_bytes(nonce), state);
    for (int i = 0; i < 8; i++) digests[(get_global_id(0) - get_global_offset(0)) * 8 + i] = state[i];
}

kernel void list_hits(global const uint *digests, ulong target, volatile global uint *found) {
    global const uint *digest = digests + (get_global_id(0) - get_global_offset(0)) * 8;
    if (upsample(reverse_bytes(digest[7]), reverse_bytes(digest[6])) <= target) {
        uint place = atomic_inc(found);
        if (place < 255) found[1 + place] = get_global_id(0);
    }
}
