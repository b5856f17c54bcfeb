// PBKDF2-HMAC-SHA256 (RFC 8018) as scrypt uses it on a header: one iteration, and a password longer than a block.
#ifndef PBKDF2_CL
#define PBKDF2_CL
#include "sha256_core.cl"

#define LONGEST_SALT 32 // in words

// Hashes `count` words. The digest may overwrite some of them.
FUNCTION void sha256_words(const uint *words, uint count, uint *digest) {
    uint state[8], block[16];
    sha256_start(state);
    ROLLED for (uint at = 0; at <= sha256_last_block(4 * count); at += 64) {
        UNROLLED for (uint i = 0; i < 16; i++) {
            uint place = at / 4 + i;
            block[i] = place < count ? words[place] : place == count ? 0x80 : 0;
        }
        sha256_absorb(state, block, at, 4 * count);
    }
    sha256_finish(state, digest);
}

// The HMAC, under a key of 8 words, of the `count` words after a spare block in `text`. It replaces their first 8.
FUNCTION void hmac(const uint *key, uint *text, uint count) {
    ROLLED for (uint outer = 0; outer < 2; outer++) {
        UNROLLED for (uint i = 0; i < 16; i++) text[i] = (i < 8 ? key[i] : 0) ^ (outer ? 0x5c5c5c5c : 0x36363636);
        sha256_words(text, 16 + (outer ? 8 : count), text + 16);
    }
}

// Derives `out_count` words, a multiple of 8, from a header and a salt of `salt_count` words.
FUNCTION void pbkdf2(global const uint *header, global const uint *salt, uint salt_count, global uint *out,
                     uint out_count) {
    uint key[8], text[16 + LONGEST_SALT + 1];
    UNROLLED for (uint i = 0; i < 20; i++) text[i] = header[i];
    sha256_words(text, 20, key);
    ROLLED for (uint block = 0; block < out_count / 8; block++) {
        ROLLED for (uint i = 0; i < salt_count; i++) text[16 + i] = salt[i];
        text[16 + salt_count] = swap32(block + 1);
        hmac(key, text, salt_count + 1);
        UNROLLED for (uint i = 0; i < 8; i++) out[8 * block + i] = text[16 + i];
    }
}

#endif
