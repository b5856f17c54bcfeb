// SHA-256, one work item per message. Its defines are those of sha256_core.cl, message.cl and common.cl.
#include "message.cl"
#include "sha256_core.cl"

kernel void sha256(HASH_ARGUMENTS) {
    size_t item = get_global_id(0);
    Message message = MESSAGE_OF(item);
    if (overflows_slot(message)) return;
    uint state[8], block[16], digest[8];
    sha256_start(state);
    ROLLED for (uint at = 0; at <= sha256_last_block(message.length); at += 64) {
        read_words(message, at, 0x80, block, 16);
        sha256_absorb(state, block, at, message.length);
    }
    sha256_finish(state, digest);
    write_digest(digests, item, digest, 8);
}
