// BLAKE2s-256 without a key. Beside the defines of blake2s_core.cl, message.cl and common.cl:
//
//   LANES  work items per message, 1 or 4
//   GROUP  with four lanes, the largest work-group
#include "blake2s_core.cl"
#include "message.cl"

// The greatest `value` in the work-group.
FUNCTION uint group_max(uint value, volatile local uint *greatest) {
    if (get_local_id(0) == 0) *greatest = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    atomic_max(greatest, value);
    barrier(CLK_LOCAL_MEM_FENCE);
    return *greatest;
}

kernel void blake2s256(HASH_ARGUMENTS) {
    size_t item = get_global_id(0) / LANES;
    Message message = MESSAGE_OF(item);
    uint blocks = max((message.length + 63) / 64, 1u);
#if LANES == 1
    local uint *exchange = 0;
    uint turns = blocks;
#else
    // Everyone must reach every barrier, so those with shorter messages go on compressing and drop the results.
    local uint exchange[GROUP], most_blocks;
    uint turns = group_max(blocks, &most_blocks);
#endif

    Blake2s state;
    blake2s_start(&state, 0);
    uint block[16], digest[8];
    ROLLED for (uint i = 0; i < turns; i++) {
        Blake2s next = state;
        read_words(message, 64 * i, 0, block, 16);
        blake2s_compress(&next, block, min(64 * (i + 1), message.length), i + 1 == blocks, exchange);
        if (i < blocks) state = next;
    }
    blake2s_finish(&state, digest, exchange);
    if (get_local_id(0) % LANES == 0) write_digest(digests, item, digest, 8);
}
