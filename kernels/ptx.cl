// Operations for which NVIDIA's compiler does not find the best instruction by itself. Its GPUs have one unit for
// logic, shifts and sums, which hashes saturate, and one as wide for products, which they leave idle.
//
//   TUNED  they are written in PTX, if the compiler is NVIDIA's and the GPU is sm_61 or later; otherwise in plain C
#ifndef PTX_CL
#define PTX_CL
#include "common.cl"

// That compiler has no macro for the GPU's generation, only a call that it folds even when it does not optimise.
#if defined TUNED && defined __NV_CL_C_VERSION && defined __has_builtin
#if __has_builtin(__nvvm_reflect)
#define USE_PTX (__nvvm_reflect("__CUDA_ARCH") >= 610)
#endif
#endif

// `IN_PTX(instruction)` starts a function. Where PTX can be used, the function returns what that leaves in `result`.
#ifdef USE_PTX
#define IN_PTX(instruction)  \
    if (USE_PTX) {           \
        uint result;         \
        __asm__ instruction; \
        return result;       \
    }
#define HIDDEN_ONE ((uint)get_local_size(2)) // which the compiler cannot fold
#else
#define IN_PTX(instruction)
#define HIDDEN_ONE 1u
#endif

// a + b, in the multiplier.
FUNCTION uint add_aside(uint a, uint b) {
    IN_PTX(("mad.lo.u32 %0, %1, %2, %3;" : "=r"(result) : "r"(a), "r"(HIDDEN_ONE), "r"(b)))
    return a + b;
}

// Byte number `byte` of `word`, times a factor below 256, plus `addend`, in the multiplier.
FUNCTION uint scale_byte(uint word, uint byte, uint factor, uint addend) {
    IN_PTX(("dp4a.u32.u32 %0, %1, %2, %3;" : "=r"(result) : "r"(word), "r"(factor << 8 * byte), "r"(addend)))
    return (word >> 8 * byte & 0xff) * factor + addend;
}

// Declares a function of the words `a` and `b`. `selector` has a hexadecimal digit for each byte of `value`: 0 to 3 for
// a byte of `a`, 4 to 7 for one of `b`, and 8 more for eight copies of that byte's highest bit.
#define BYTE_PERMUTATION(name, selector, value)                                         \
    FUNCTION uint name(uint a, uint b) {                                                \
        IN_PTX(("prmt.b32 %0, %1, %2, " #selector ";" : "=r"(result) : "r"(a), "r"(b))) \
        return value;                                                                   \
    }

// The lower 16 bits of each argument side by side, and the upper 16.
#define LOWER_HALVES(a, b) (((a) & 0xffffu) | (b) << 16)
#define UPPER_HALVES(a, b) ((a) >> 16 | ((b) & 0xffff0000u))
BYTE_PERMUTATION(join_lower, 0x5410, LOWER_HALVES(a, b))
BYTE_PERMUTATION(join_upper, 0x7632, UPPER_HALVES(a, b))

// A function of two words, on each word of two vectors.
#define EACH_OF_4(f, a, b) (uint4)(f(a.x, b.x), f(a.y, b.y), f(a.z, b.z), f(a.w, b.w))
#define EACH_OF_8(f, a, b) (uint8)(EACH_OF_4(f, a.lo, b.lo), EACH_OF_4(f, a.hi, b.hi))

// Declares a bitwise function of the quads `a`, `b` and `c`, one instruction a word. Left to itself, the compiler
// regroups chains of these into more.
#ifdef USE_PTX
#define GATE(name, value)                                                                                  \
    FUNCTION uint name##_word(uint x, uint y, uint z) {                                                    \
        enum { a = 0xf0, b = 0xcc, c = 0xaa, truth_table = (value) & 0xff };                               \
        if (USE_PTX) __asm__("lop3.b32 %0, %0, %1, %2, %3;" : "+r"(x) : "r"(y), "r"(z), "n"(truth_table)); \
        return x;                                                                                          \
    }                                                                                                      \
    FUNCTION uint4 name(uint4 a, uint4 b, uint4 c) {                                                       \
        if (!USE_PTX) return value;                                                                        \
        return (uint4)(name##_word(a.x, b.x, c.x), name##_word(a.y, b.y, c.y), name##_word(a.z, b.z, c.z), \
                       name##_word(a.w, b.w, c.w));                                                        \
    }
#else
#define GATE(name, value) \
    FUNCTION uint4 name(uint4 a, uint4 b, uint4 c) { return value; }
#endif

GATE(xor3, a ^ b ^ c)
GATE(xor_and, a ^ (b & c))

#endif
