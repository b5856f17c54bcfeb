// How a hash kernel finds its message and stores its digest. One entry point serves alone and as a stage of a chain.
//
//   MESSAGE_BYTES  every message has this length, a multiple of 16, and there is no `lengths` argument;
//                  without it, messages lie in slots of 1,024 bytes
//   DIGEST_BYTES   digests are cut to this length, a multiple of 16
#ifndef MESSAGE_CL
#define MESSAGE_CL
#include "common.cl"

typedef struct {
    global const uint2 *slot;
    uint length; // in bytes
} Message;

#ifdef MESSAGE_BYTES
#define HASH_ARGUMENTS global const uint2 *messages, global uint4 *digests
#define MESSAGE_OF(item) {messages + (item) * (MESSAGE_BYTES / 8), MESSAGE_BYTES}
#else
#define HASH_ARGUMENTS global const uint2 *messages, global const uint *lengths, global uint4 *digests
#define MESSAGE_OF(item) {messages + (item) * (1024 / 8), lengths[item]}
#endif

// A kernel without barriers returns at once if this is so. That also keeps a compiler from proving that the loop over
// blocks is entered; where PoCL can, it runs that loop equally often for a whole group (docs/driver-bugs.md).
FUNCTION bool overflows_slot(Message message) { return message.length > 1024; }

// What the word at byte `at` of the slot is in the message followed by `marker` and endless zeros.
FUNCTION uint padded_word(Message message, uint at, uint marker, uint word) {
    uint end = message.length / 4 * 4, bits = message.length % 4 * 8;
    uint last = (word & ((1u << bits) - 1)) | marker << bits;
    return at < end ? word : at == end ? last : 0;
}

// The two little-endian words at byte `at`, a multiple of 8, of the message so padded.
FUNCTION uint2 read_pair(Message message, uint at, uint marker) {
    uint2 pair = message.slot[at < message.length ? at / 8 : 0]; // no branch, since branches are slow to compile
    return (uint2)(padded_word(message, at, marker, pair.x), padded_word(message, at + 4, marker, pair.y));
}

// The same for an even `count` of words, up to 32. Where functions cannot be static, a loop to `count` itself is
// compiled once without knowing it, which draws a warning and can leave `words` in memory.
FUNCTION void read_words(Message message, uint at, uint marker, uint *words, uint count) {
    UNROLLED for (uint i = 0; i < 32; i += 2) {
        if (i >= count) continue;
        uint2 pair = read_pair(message, at + 4 * i, marker);
        words[i] = pair.x;
        words[i + 1] = pair.y;
    }
}

// Stores a digest of `count` little-endian words, up to 16.
FUNCTION void write_digest(global uint4 *digests, size_t item, const uint *words, uint count) {
#ifdef DIGEST_BYTES
    count = DIGEST_BYTES / 4;
#endif
    UNROLLED for (uint i = 0; i < 16; i += 4)
        if (i < count)
            digests[item * (count / 4) + i / 4] = (uint4)(words[i], words[i + 1], words[i + 2], words[i + 3]);
}

#endif
