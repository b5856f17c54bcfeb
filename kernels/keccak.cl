// Keccak-512 as submitted for SHA-3: its padding starts with 0x01, where the standard's has 0x06.
//
//   UNROLL            the steps of one round are unrolled
//   BUILTINS, HALVES  as in word64.cl
#include "word64.cl"

#define RATE 72 // bytes

constant ulong ROUND_CONSTANTS[24] = {
    0x0000000000000001UL, 0x0000000000008082UL, 0x800000000000808aUL, 0x8000000080008000UL,
    0x000000000000808bUL, 0x0000000080000001UL, 0x8000000080008081UL, 0x8000000000008009UL,
    0x000000000000008aUL, 0x0000000000000088UL, 0x0000000080008009UL, 0x000000008000000aUL,
    0x000000008000808bUL, 0x800000000000008bUL, 0x8000000000008089UL, 0x8000000000008003UL,
    0x8000000000008002UL, 0x8000000000000080UL, 0x000000000000800aUL, 0x800000008000000aUL,
    0x8000000080008081UL, 0x8000000000008080UL, 0x0000000080000001UL, 0x8000000080008008UL,
};

// Lane (x, y) of the state is a[x + 5 * y].
FUNCTION void theta(ulong *a) {
    ulong parity[5];
    UNROLLED for (uint x = 0; x < 5; x++) parity[x] = a[x] ^ a[x + 5] ^ a[x + 10] ^ a[x + 15] ^ a[x + 20];
    UNROLLED for (uint x = 0; x < 5; x++) {
        ulong left = parity[(x + 4) % 5], right = rotl64(parity[(x + 1) % 5], 1);
        UNROLLED for (uint y = 0; y < 5; y++) a[x + 5 * y] = a[x + 5 * y] ^ left ^ right;
    }
}

// Pi moves all lanes but the first along one cycle, and rho turns them by the triangular numbers in that order.
FUNCTION void rho_pi(ulong *a) {
    uint x = 1, y = 0;
    ulong moving = a[1];
    UNROLLED for (uint t = 1; t <= 24; t++) {
        uint next_y = (2 * x + 3 * y) % 5;
        x = y;
        y = next_y;
        ulong displaced = a[x + 5 * y];
        a[x + 5 * y] = rotl64(moving, t * (t + 1) / 2 % 64);
        moving = displaced;
    }
}

FUNCTION void chi(ulong *a) {
    UNROLLED for (uint y = 0; y < 5; y++) {
        ulong *row = a + 5 * y;
        ulong old[5] = {row[0], row[1], row[2], row[3], row[4]};
        UNROLLED for (uint x = 0; x < 5; x++) row[x] ^= ~old[(x + 1) % 5] & old[(x + 2) % 5];
    }
}

FUNCTION void keccak_f(ulong *a) {
    ROLLED for (uint r = 0; r < 24; r++) {
        theta(a);
        rho_pi(a);
        chi(a);
        a[0] ^= ROUND_CONSTANTS[r]; // iota
    }
}

kernel void keccak512(HASH_ARGUMENTS) {
    size_t item = get_global_id(0);
    Message message = MESSAGE_OF(item);
    if (overflows_slot(message)) return;
    ulong a[25];
    UNROLLED for (uint i = 0; i < 25; i++) a[i] = 0;

    uint last = message.length / RATE * RATE;
    ROLLED for (uint at = 0; at <= last; at += RATE) {
        UNROLLED for (uint i = 0; i < RATE / 8; i++) a[i] ^= read64(message, at + 8 * i, 0x01);
        if (at == last) a[RATE / 8 - 1] ^= 1UL << 63;
        keccak_f(a);
    }
    write_digest64(digests, item, a);
}
