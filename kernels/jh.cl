// JH-512, the SHA-3 finalist with 42 rounds, bit-sliced: the state is eight 128-bit words, each a `uint4`.
//
//   UNROLL    seven rounds are unrolled, after which the swaps repeat
//   BUILTINS  swaps use `bitselect` and `rotate` on whole vectors
//   TUNED     as in ptx.cl
#include "message.cl"
#include "ptx.cl"

// Like the round constants, in the byte order of the specification's bit-sliced form, read as little-endian words.
constant uint4 IV[8] = {
    (uint4)(0x964bd16f, 0x17aa003e, 0x052e6a63, 0x43d5157a), (uint4)(0x8d5e228a, 0x0bef970c, 0x591234e9, 0x61c3b3f2),
    (uint4)(0xc1a01d89, 0x1e806f53, 0x6b05a92a, 0x806d2bea), (uint4)(0xdbcc8e58, 0xa6ba7520, 0x763a0fa9, 0xf73bf8ba),
    (uint4)(0x05e66901, 0x694ae341, 0x8e8ab546, 0x5ae66f2e), (uint4)(0xd0a74710, 0x243c84c1, 0xb1716e3b, 0x99c15a2d),
    (uint4)(0xecf657cf, 0x56f8b19d, 0x7c8806a7, 0x56b11657), (uint4)(0xdffcc2e3, 0xfb1785e6, 0x78465a54, 0x4bdd8ccc),
};

// Each round has one for the even words and one for the odd.
constant uint4 ROUND_CONSTANTS[2 * 42] = {
    (uint4)(0xa2ded572, 0x67f815df, 0x0a15847b, 0x571523b7), (uint4)(0x90d6ab81, 0xf6875a4d, 0xc54f9f4e, 0x402bd1c3),
    (uint4)(0xe03a98ea, 0x9cfa455c, 0x99d2c503, 0x9a99b266), (uint4)(0xb4960266, 0x8a53bbf2, 0x1a1456b5, 0x31a2db88),
    (uint4)(0x5c5aa303, 0xdb0e199a, 0x0ab23f40, 0x1044c187), (uint4)(0x8019051c, 0x1d959e84, 0xadeb336f, 0xdccde75e),
    (uint4)(0x9213ba10, 0x416bbf02, 0x156578dc, 0xd027bbf7), (uint4)(0x39812c0a, 0x5078aa37, 0xd2bf1a3f, 0xd3910041),
    (uint4)(0x0d5a2d42, 0x907eccf6, 0x9c9f62dd, 0xce97c092), (uint4)(0x0ba75c18, 0xac442bc7, 0xd665dfd1, 0x23fcc663),
    (uint4)(0x036c6e97, 0x1ab8e09e, 0x7e450521, 0xa8ec6c44), (uint4)(0xbb03f1ee, 0xfa618e5d, 0xb29796fd, 0x97818394),
    (uint4)(0x37858e4a, 0x2f3003db, 0x2d8d672a, 0x956a9ffb), (uint4)(0x8173fe8a, 0x6c69b8f8, 0x4672c78a, 0x14427fc0),
    (uint4)(0x8f15f4c5, 0xc45ec7bd, 0xa76f4475, 0x80bb118f), (uint4)(0xb775de52, 0xbc88e4ae, 0x1e00b882, 0xf4a3a698),
    (uint4)(0x338ff48e, 0x1563a3a9, 0x24565faa, 0x89f9b7d5), (uint4)(0x20edf1b6, 0xfde05a7c, 0x5ae9ca36, 0x362c4206),
    (uint4)(0x433529ce, 0x3d98fe4e, 0x74f93a53, 0xa74b9a73), (uint4)(0x591ff5d0, 0x86814e6f, 0x81ad9d0e, 0x9f5ad8af),
    (uint4)(0x670605a7, 0x6a6234ee, 0xbe280b8b, 0x2717b96e), (uint4)(0x26077447, 0x3f1080c6, 0x6f7ea0e0, 0x7b487ec6),
    (uint4)(0xa50a550d, 0xc0a4f84a, 0x9fe7e391, 0x9ef18e97), (uint4)(0x81727686, 0xd48d6050, 0x415a9e7e, 0x62b0e5f3),
    (uint4)(0xec1f9ffc, 0x7a205440, 0x001ae4e3, 0x84c9f4ce), (uint4)(0xf594d74f, 0xd895fa9d, 0x117e2e55, 0xa554c324),
    (uint4)(0x2872df5b, 0x286efebd, 0xe27ff578, 0xb2c4a50f), (uint4)(0xef7c8905, 0x2ed349ee, 0x85937e44, 0x7f5928eb),
    (uint4)(0x37695f70, 0x4a3124b3, 0xf128865e, 0x65e4d61d), (uint4)(0x04771bc7, 0xe720b951, 0xe843fe74, 0x8a87d423),
    (uint4)(0xa3e8297d, 0xf2947692, 0x097acbdd, 0xc1d9309b), (uint4)(0xfb301b1d, 0xe01bdc5b, 0x4f4924da, 0xbf829cf2),
    (uint4)(0x31bae7a4, 0xffbf70b4, 0x0544320d, 0x48bcf8de), (uint4)(0x32fcae3b, 0x39d3bb53, 0xc1c39f45, 0xa08b29e0),
    (uint4)(0xfd05c9e5, 0x0f09aef7, 0x12347094, 0x34f19042), (uint4)(0x01b771a2, 0x95ed44e3, 0x368e3be9, 0x4a982f4f),
    (uint4)(0x631d4088, 0x15f66ca0, 0x4b44c147, 0xffaf5287), (uint4)(0xf14abb7e, 0x30c60ae2, 0xc5b67046, 0xe68c6ecc),
    (uint4)(0x56a4d5a4, 0x00ca4fbd, 0x4b849dda, 0xae183ec8), (uint4)(0x45ce5773, 0xadd16430, 0x68cea6e8, 0x67255c14),
    (uint4)(0xf28cdaa3, 0x16e10ecb, 0x5806e933, 0x9a99949a), (uint4)(0x20b2601f, 0x7b846fc2, 0x7facced1, 0x1885d1a0),
    (uint4)(0xa15b5932, 0xd319dd8d, 0xc01c9a50, 0x46b4a5aa), (uint4)(0x67633d9f, 0xba6b04e4, 0xab19caf6, 0x7eee560b),
    (uint4)(0xea79b11f, 0x742128a9, 0x35f7bde9, 0xee51363b), (uint4)(0x5aac571d, 0x76d35075, 0xfec2463a, 0x01707da3),
    (uint4)(0xafc135f7, 0x42d8a498, 0x20eced78, 0x79676b9e), (uint4)(0x15638341, 0xa8db3aea, 0x4d3bc3fa, 0x832c8332),
    (uint4)(0x1f3b40a7, 0xf347271c, 0x34f04059, 0x9a762db7), (uint4)(0x6c4e3ee7, 0xfd4f21d2, 0x398dfdb8, 0xef5957dc),
    (uint4)(0x490c9b8d, 0xdaeb492b, 0x49d7a25b, 0x0d70f368), (uint4)(0xd0ae3b7d, 0x84558d7a, 0xf0e9a5f5, 0x658ef8e4),
    (uint4)(0xf4a2b8a0, 0x533b1036, 0x9e07a80c, 0x5aec3e75), (uint4)(0x92946891, 0x4f88e856, 0x555cb05b, 0x4cbcbaf8),
    (uint4)(0x993bbbe3, 0x7b9487f3, 0xd6f4da75, 0x5d1c6b72), (uint4)(0x28acae64, 0x6db334dc, 0x50a5346c, 0x71db28b8),
    (uint4)(0xf2e261f8, 0x2a518d10, 0x3364dbe3, 0xfc75dd59), (uint4)(0xf1bcac1c, 0xa23fce43, 0x3cd1bb67, 0xb043e802),
    (uint4)(0xca5b0a33, 0x75a12988, 0x4d19347f, 0x5c5316b4), (uint4)(0xc3943b92, 0x1e4d790e, 0xd7757479, 0x3fafeeb6),
    (uint4)(0xf7d4a8ea, 0x21391abe, 0x097ef45c, 0x5127234c), (uint4)(0x5324a326, 0xd23c32ba, 0x4a17a344, 0xadd5a66d),
    (uint4)(0xa63e1db5, 0x08c9f2af, 0x983d5983, 0x563c6b91), (uint4)(0xa17cf84c, 0x4d608672, 0xcc3ee246, 0xf6c76e08),
    (uint4)(0xb333982f, 0x5e76bcb1, 0xa566d62b, 0x2ae6c4ef), (uint4)(0xe8b6f406, 0x36d4c1be, 0x1582ee74, 0x6321efbc),
    (uint4)(0x0d4ec1fd, 0x69c953f4, 0xc45a7da7, 0x26585806), (uint4)(0x1614c17e, 0x16fae006, 0x3daf907e, 0x3f9d6328),
    (uint4)(0xe3f2c9d2, 0x0cd29b00, 0x30ceaa5f, 0x300cd4b7), (uint4)(0x16512a74, 0x9832e0f2, 0xd830eb0d, 0x9af8cee3),
    (uint4)(0x7b9ec54b, 0x9279f1b5, 0x6ee651ff, 0xd3688604), (uint4)(0x574d239b, 0x316796e6, 0xf3a6e6cc, 0x05750a17),
    (uint4)(0xd98176b1, 0xce6c3213, 0x8452173c, 0x62a205f8), (uint4)(0xb3cb2bf4, 0x47154778, 0x825446ff, 0x486a9323),
    (uint4)(0x0758df38, 0x65655e4e, 0x897cfcf2, 0x8e5086fc), (uint4)(0x442e7031, 0x86ca0bd0, 0xa20940f0, 0x4e477830),
    (uint4)(0x39eea065, 0x8338f7d1, 0x37e95ef7, 0xbd3a2ce4), (uint4)(0x26b29721, 0x6ff81301, 0xd1ed44a3, 0xe7de9fef),
    (uint4)(0x15dfa08b, 0xd9922576, 0xf6f7853c, 0xbe42dc12), (uint4)(0x7ceca7d8, 0x7eb027ab, 0xda7d8d53, 0xdea83eaa),
    (uint4)(0x93ce25aa, 0xd86902bd, 0xfd43f65a, 0xf908731a), (uint4)(0xdaef5fc0, 0xa5194a17, 0x33664d97, 0x6a21fd4c),
    (uint4)(0x3198b435, 0x701541db, 0xbb0f1eea, 0x9b54cded), (uint4)(0xa163d09a, 0x72409751, 0xbf9d75f6, 0xe26f4791),
};

GATE(xor_and_not, a ^ (b & ~c))
GATE(xor_or_not, a ^ (b | ~c))
GATE(xnor_and, ~a ^ (b & c))

// 128 S-boxes on words 0, 2, 4 and 6 of `x`. Each bit of `c` picks one of the two boxes.
FUNCTION void substitute(uint4 *x, uint4 c) {
    x[0] = xor_and_not(x[0], c, x[4]);
    uint4 t = xor_and(c, x[0], x[2]);
    x[0] = xor_and_not(x[0], x[4], x[6]);
    x[6] = xor_and_not(x[6], x[4], x[2]);
    x[2] = xor_and(x[2], x[0], x[4]);
    x[4] = xor_and(x[4], x[0], x[6]);
    x[0] = xor_or_not(x[0], x[2], x[6]);
    x[6] = xnor_and(x[6], x[2], x[4]);
    x[2] = xor_and(x[2], t, x[0]);
    x[4] ^= t;
}

// Half of the linear transformation L: `sum += 2 * x` in GF(16), each on its words 0, 2, 4 and 6, highest bit first.
FUNCTION void add_double(uint4 *sum, const uint4 *x) {
    sum[0] ^= x[2];
    sum[2] ^= x[4];
    sum[4] ^= x[6] ^ x[0];
    sum[6] ^= x[0];
}

BYTE_PERMUTATION(swap_bytes, 0x2301, (a & 0x00ff00ff) << 8 | (a >> 8 & 0x00ff00ff))

// Exchanges neighbouring runs of 2^level bits.
FUNCTION uint4 swap_runs(uint4 x, uint level) {
    if (level == 6) return x.zwxy;
    if (level == 5) return x.yxwz;
    if (level == 3) return EACH_OF_4(swap_bytes, x, x);
    uint run = 1u << level;
    uint4 low = (uint4)(0xffffffff / ((1u << run) + 1)); // 0x55555555, 0x33333333, and so on
#ifdef BUILTINS
    return level == 4 ? rotate(x, (uint4)(16)) : bitselect(x << run, x >> run, low);
#else
    return (x & low) << run | (x >> run & low);
#endif
}

FUNCTION void e8(uint4 *x) {
    ROLLED for (uint first = 0; first < 42; first += 7) {
        UNROLLED for (uint level = 0; level < 7; level++) {
            UNROLLED for (uint i = 0; i < 2; i++) substitute(x + i, ROUND_CONSTANTS[2 * (first + level) + i]);
            add_double(x + 1, x);
            add_double(x, x + 1);
            UNROLLED for (uint i = 1; i < 8; i += 2) x[i] = swap_runs(x[i], level);
        }
    }
}

kernel void jh512(HASH_ARGUMENTS) {
    size_t item = get_global_id(0);
    Message message = MESSAGE_OF(item);
    if (overflows_slot(message)) return;
    uint4 x[8];
    uint words[16];
    UNROLLED for (uint i = 0; i < 8; i++) x[i] = IV[i];

    // The padding is at least a whole block.
    uint last = (message.length + 63) / 64 * 64;
    ROLLED for (uint at = 0; at <= last; at += 64) {
        read_words(message, at, 0x80, words, 16);
        if (at == last) words[15] = swap32(8 * message.length);
        UNROLLED for (uint i = 0; i < 4; i++) x[i] ^= vload4(i, words);
        e8(x);
        UNROLLED for (uint i = 0; i < 4; i++) x[4 + i] ^= vload4(i, words);
    }

    UNROLLED for (uint i = 0; i < 4; i++) vstore4(x[4 + i], i, words);
    write_digest(digests, item, words, 16);
}
