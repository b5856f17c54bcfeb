// Blue Midnight Wish 512, as tweaked for the second round of the SHA-3 competition.
//
//   UNROLL            the whole compression is unrolled, and its tables fold away
//   BUILTINS, HALVES  as in word64.cl
#include "word64.cl"

// W[j] adds or subtracts the words at j plus each offset.
constant uchar W_OFFSETS[5] = {5, 7, 10, 13, 14};
constant char W_SIGNS[16][6] = {
    "+-+++", "+-++-", "++-++", "+-++-", "+--++", "+-+-+", "-+--+", "--+--",
    "+-+--", "++-+-", "+---+", "---++", "++--+", "+++++", "+-+--", "---++",
};

// For s0 to s3: a right shift, a left shift and two rotations.
constant uchar S_COUNTS[4][4] = {{1, 3, 4, 37}, {1, 2, 13, 43}, {2, 1, 19, 53}, {2, 2, 28, 59}};
constant uchar R_TURNS[7] = {5, 11, 27, 32, 37, 43, 53};

// The shifts of f2, to the right where negative.
constant char XH_SHIFTS[8] = {5, -7, -5, -1, -3, 6, -4, -11};
constant char Q_SHIFTS[8] = {-5, 8, 5, 5, 0, -6, 6, 2};
constant char XL_SHIFTS[8] = {8, -6, 6, 4, -3, -4, -7, -2};

FUNCTION ulong shift(ulong x, int n) { return n < 0 ? x >> -n : x << n; }

// The functions s0 to s5.
FUNCTION ulong s(uint i, ulong x) {
    if (i >= 4) return x >> (i - 3) ^ x;
    return x >> S_COUNTS[i][0] ^ x << S_COUNTS[i][1] ^ rotl64(x, S_COUNTS[i][2]) ^ rotl64(x, S_COUNTS[i][3]);
}

// The first half of the quadruple pipe `q`.
FUNCTION void f0(ulong *q, const ulong *m, const ulong *h) {
    ulong mixed[16];
    UNROLLED for (uint j = 0; j < 16; j++) mixed[j] = m[j] ^ h[j];
    UNROLLED for (uint j = 0; j < 16; j++) {
        ulong w = 0;
        UNROLLED for (uint i = 0; i < 5; i++) {
            ulong term = mixed[(j + W_OFFSETS[i]) % 16];
            w = W_SIGNS[j][i] == '+' ? w + term : w - term;
        }
        q[j] = s(j % 5, w) + h[(j + 1) % 16];
    }
}

// `turned` is the message with word j rotated by j + 1.
FUNCTION ulong add_element(const ulong *turned, const ulong *h, uint j) {
    ulong k = (j + 16) * 0x0555555555555555UL;
    return (turned[j] + turned[(j + 3) % 16] - turned[(j + 10) % 16] + k) ^ h[(j + 7) % 16];
}

// Both expansions take the sixteen words before the new one.
FUNCTION ulong expand1(const ulong *q) {
    ulong sum = 0;
    UNROLLED for (uint i = 0; i < 16; i++) sum += s((i + 1) % 4, q[i]);
    return sum;
}

// `plain` is the sum of the words that enter unchanged: 0, 2, and so on to 12.
FUNCTION ulong expand2(const ulong *q, ulong plain) {
    ulong sum = plain + s(4, q[14]) + s(5, q[15]);
    UNROLLED for (uint i = 0; i < 7; i++) sum += rotl64(q[2 * i + 1], R_TURNS[i]);
    return sum;
}

// The second half of the quadruple pipe.
FUNCTION void f1(ulong *q, const ulong *m, const ulong *h) {
    ulong turned[16];
    UNROLLED for (uint j = 0; j < 16; j++) turned[j] = rotl64(m[j], j + 1);
    UNROLLED for (uint j = 0; j < 2; j++) q[16 + j] = expand1(q + j) + add_element(turned, h, j);
    // Expansions two apart share six of their seven plain words, so two sliding sums serve them all.
    ulong plain[2] = {0, 0};
    UNROLLED for (uint j = 0; j < 14; j++) plain[j % 2] += q[j];
    UNROLLED for (uint j = 2; j < 16; j++) {
        plain[j % 2] += q[j + 12] - q[j - 2];
        q[16 + j] = expand2(q + j, plain[j % 2]) + add_element(turned, h, j);
    }
}

// Folds the pipe and the message into the next chaining value.
FUNCTION void f2(ulong *h, const ulong *q, const ulong *m) {
    ulong xl = 0, xh = 0;
    UNROLLED for (uint j = 0; j < 8; j++) {
        xl ^= q[16 + j];
        xh ^= q[24 + j];
    }
    xh ^= xl;
    UNROLLED for (uint j = 0; j < 8; j++)
        h[j] = (shift(xh, XH_SHIFTS[j]) ^ shift(q[16 + j], Q_SHIFTS[j]) ^ m[j]) + (xl ^ q[24 + j] ^ q[j]);
    UNROLLED for (uint j = 0; j < 8; j++)
        h[8 + j] = rotl64(h[(j + 4) % 8], j + 9) + (xh ^ q[24 + j] ^ m[8 + j]) +
                   (shift(xl, XL_SHIFTS[j]) ^ q[16 + (j + 7) % 8] ^ q[8 + j]);
}

kernel void bmw512(HASH_ARGUMENTS) {
    size_t item = get_global_id(0);
    Message message = MESSAGE_OF(item);
    if (overflows_slot(message)) return;
    ulong h[16], m[16], q[32];
    UNROLLED for (uint i = 0; i < 16; i++) h[i] = 0x8081828384858687UL + i * 0x0808080808080808UL;

    uint last = (message.length + 8) / 128 * 128;
    UNROLLED_BLOCKS for (uint at = 0; at <= last + 128; at += 128) {
        if (at <= last) {
            UNROLLED for (uint i = 0; i < 16; i++) m[i] = read64(message, at + 8 * i, 0x80);
            if (at == last) m[15] = 8 * message.length;
        } else {
            // The final compression takes the chaining value as its message.
            UNROLLED for (uint i = 0; i < 16; i++) {
                m[i] = h[i];
                h[i] = 0xaaaaaaaaaaaaaaa0UL + i;
            }
        }
        f0(q, m, h);
        f1(q, m, h);
        f2(h, q, m);
    }
    write_digest64(digests, item, h + 8);
}
