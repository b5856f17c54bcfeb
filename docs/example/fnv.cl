// FNV-1a, 32 bits, of one message per work item.
kernel void fnv1a(global const uchar *messages, global const uint *lengths, global uint *hashes) {
    size_t item = get_global_id(0);
    uint hash = 0x811c9dc5;
    for (uint i = 0; i < lengths[item]; i++) hash = (hash ^ messages[item * 32 + i]) * 0x01000193;
    hashes[item] = hash;
}
