// The two stages that turn any chain over 80-byte headers into a nonce search.

// Gives item i the shared header, with the nonce `first + i` in its last word.
kernel void search_headers(global const uint4 *block, uint first, global uint4 *headers) {
    size_t item = get_global_id(0);
    // Neighbours write neighbouring quads, whichever item those belong to.
    size_t start = (item - get_local_id(0)) * 5;
    for (uint quad = get_local_id(0); quad < 5 * get_local_size(0); quad += get_local_size(0)) {
        uint4 words = block[quad % 5];
        if (quad % 5 == 4) words.w = first + (uint)(item - get_local_id(0)) + quad / 5;
        headers[start + quad] = words;
    }
}

// Counts in hits[0], and lists after it while there is room, the nonces whose digest ends in at most `target`.
kernel void search_hits(global const uint2 *digests, uint first, uint2 target, volatile global uint *hits, uint room) {
    size_t item = get_global_id(0);
    uint2 top = digests[item * 4 + 3];
    if (top.y < target.y || (top.y == target.y && top.x <= target.x)) {
        uint place = atomic_inc(hits);
        if (place < room) hits[1 + place] = first + (uint)item;
    }
}
