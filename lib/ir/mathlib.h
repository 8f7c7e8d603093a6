/* The functions behind the math ops and tt.extern_elementwise. */
#pragma once

#include "ir/eval.h"

/*
 * X(id, names, signature, value). Names leave out a library's prefix and its suffixes for type and
 * rounding. Signatures are those of the op table.
 * In a value, operand k is x[k] if a float, and n[k] or u[k] as a signed or unsigned integer.
 * A row's position is stored in blobs: see CODE_VERSION.
 */
/* clang-format off */
#define MATH_TABLE(X) \
    X(SQRT,       "sqrt",                "f>f",    sqrt(x[0])) \
    X(RSQRT,      "rsqrt",               "f>f",    1 / sqrt(x[0])) \
    X(CBRT,       "cbrt",                "f>f",    cbrt(x[0])) \
    X(RCBRT,      "rcbrt",               "f>f",    1 / cbrt(x[0])) \
    X(RECIPROCAL, "rcp rcp64h recip",    "f>f",    1 / x[0]) \
    X(FABS,       "fabs",                "f>f",    fabs(x[0])) \
    X(FLOOR,      "floor",               "f>f",    floor(x[0])) \
    X(CEIL,       "ceil",                "f>f",    ceil(x[0])) \
    X(TRUNC,      "trunc",               "f>f",    trunc(x[0])) \
    X(ROUND,      "round",               "f>f",    round(x[0])) \
    X(RINT,       "rint nearbyint roundeven", "f>f", nearbyint(x[0])) \
    X(SATURATE,   "saturate",            "f>f",    fmin(fmax(x[0], 0), 1)) \
    X(RELU,       "relu",                "f>f",    x[0] < 0 ? 0 : x[0]) \
    X(EXP,        "exp",                 "f>f",    exp(x[0])) \
    X(EXP2,       "exp2",                "f>f",    exp2(x[0])) \
    X(EXP10,      "exp10",               "f>f",    exp10(x[0])) \
    X(EXPM1,      "expm1",               "f>f",    expm1(x[0])) \
    X(LOG,        "log",                 "f>f",    log(x[0])) \
    X(LOG2,       "log2",                "f>f",    log2(x[0])) \
    X(LOG10,      "log10",               "f>f",    log10(x[0])) \
    X(LOG1P,      "log1p",               "f>f",    log1p(x[0])) \
    X(LOGB,       "logb",                "f>f",    logb(x[0])) \
    X(SIN,        "sin",                 "f>f",    sin(x[0])) \
    X(COS,        "cos",                 "f>f",    cos(x[0])) \
    X(TAN,        "tan",                 "f>f",    tan(x[0])) \
    X(SINPI,      "sinpi",               "f>f",    sine_of_half_turns(x[0])) \
    X(COSPI,      "cospi",               "f>f",    sine_of_half_turns(0.5L - fabs(remainder(x[0], 2)))) \
    X(ASIN,       "asin",                "f>f",    asin(x[0])) \
    X(ACOS,       "acos",                "f>f",    acos(x[0])) \
    X(ATAN,       "atan",                "f>f",    atan(x[0])) \
    X(SINH,       "sinh",                "f>f",    sinh(x[0])) \
    X(COSH,       "cosh",                "f>f",    cosh(x[0])) \
    X(TANH,       "tanh",                "f>f",    tanh(x[0])) \
    X(ASINH,      "asinh",               "f>f",    asinh(x[0])) \
    X(ACOSH,      "acosh",               "f>f",    acosh(x[0])) \
    X(ATANH,      "atanh",               "f>f",    atanh(x[0])) \
    X(ERF,        "erf",                 "f>f",    erf(x[0])) \
    X(ERFC,       "erfc",                "f>f",    erfc(x[0])) \
    X(ERFCX,      "erfcx",               "f>f",    scaled_erfc(x[0])) \
    X(ERFINV,     "erfinv",              "f>f",    inverse_erf(x[0])) \
    X(ERFCINV,    "erfcinv",             "f>f",    inverse_erfc(x[0])) \
    X(NORMCDF,    "normcdf",             "f>f",    erfcl(-x[0] * M_SQRT1_2l) / 2) \
    X(NORMCDFINV, "normcdfinv",          "f>f",    -M_SQRT2l * inverse_erfc(2 * x[0])) \
    X(LGAMMA,     "lgamma",              "f>f",    lgamma_r(x[0], &(int){0})) \
    X(TGAMMA,     "tgamma",              "f>f",    tgamma(x[0])) \
    X(J0,         "j0",                  "f>f",    j0(x[0])) \
    X(J1,         "j1",                  "f>f",    j1(x[0])) \
    X(Y0,         "y0",                  "f>f",    y0(x[0])) \
    X(Y1,         "y1",                  "f>f",    y1(x[0])) \
    X(JN,         "jn",                  "if>f",   n[0] < 0 ? NAN : jn((int)n[0], x[1])) \
    X(YN,         "yn",                  "if>f",   n[0] < 0 ? NAN : yn((int)n[0], x[1])) \
    X(I0,         "cyl_bessel_i0 i0",    "f>f",    modified_bessel(0, x[0])) \
    X(I1,         "cyl_bessel_i1 i1",    "f>f",    modified_bessel(1, x[0])) \
    X(ADD,        "add",                 "ff>f",   x[0] + x[1]) \
    X(SUB,        "sub",                 "ff>f",   x[0] - x[1]) \
    X(MUL,        "mul",                 "ff>f",   x[0] * x[1]) \
    X(DIV,        "div fdivide",         "ff>f",   x[0] / x[1]) \
    X(FMA,        "fma",                 "fff>f",  is_f32 ? fmaf((float)x[0], (float)x[1], (float)x[2]) : fma(x[0], x[1], x[2])) \
    X(POW,        "pow",                 "ff>f",   pow(x[0], x[1])) \
    X(POWI,       "powi pown",           "fi>f",   pow(x[0], (double)n[1])) \
    X(LDEXP,      "ldexp scalbn",        "fi>f",   ldexp(x[0], (int)n[1])) \
    X(ATAN2,      "atan2",               "ff>f",   atan2(x[0], x[1])) \
    X(FMOD,       "fmod",                "ff>f",   fmod(x[0], x[1])) \
    X(REMAINDER,  "remainder",           "ff>f",   remainder(x[0], x[1])) \
    X(FDIM,       "fdim",                "ff>f",   fdim(x[0], x[1])) \
    X(FMAX,       "fmax",                "ff>f",   fmax(x[0], x[1])) \
    X(FMIN,       "fmin",                "ff>f",   fmin(x[0], x[1])) \
    X(COPYSIGN,   "copysign",            "ff>f",   copysign(x[0], x[1])) \
    X(NEXTAFTER,  "nextafter",           "ff>f",   next_toward(op->operands[0], u[0], x[0], x[1])) \
    X(HYPOT,      "hypot",               "ff>f",   hypot(x[0], x[1])) \
    X(RHYPOT,     "rhypot",              "ff>f",   1 / hypot(x[0], x[1])) \
    X(NORM3D,     "norm3d",              "fff>f",  hypot(hypot(x[0], x[1]), x[2])) \
    X(RNORM3D,    "rnorm3d",             "fff>f",  1 / hypot(hypot(x[0], x[1]), x[2])) \
    X(NORM4D,     "norm4d",              "ffff>f", hypot(hypot(x[0], x[1]), hypot(x[2], x[3]))) \
    X(RNORM4D,    "rnorm4d",             "ffff>f", 1 / hypot(hypot(x[0], x[1]), hypot(x[2], x[3]))) \
    X(ISNAN,      "isnan",               "f>i",    isnan(x[0]) != 0) \
    X(ISINF,      "isinf",               "f>i",    isinf(x[0]) != 0) \
    X(ISFINITE,   "isfinite finite",     "f>i",    isfinite(x[0]) != 0) \
    X(SIGNBIT,    "signbit",             "f>i",    signbit(x[0]) != 0) \
    X(ILOGB,      "ilogb",               "f>n",    ilogb(x[0])) \
    X(LLROUND,    "llround",             "f>i",    float_to_integer(round(x[0]), op->result, true)) \
    X(TO_SIGNED,  "llrint float2int double2int float2ll double2ll", "f>i", float_to_integer(nearbyint(x[0]), op->result, true)) \
    X(TO_UNSIGNED, "float2uint double2uint float2ull double2ull", "f>i", float_to_integer(nearbyint(x[0]), op->result, false)) \
    X(FROM_SIGNED, "int2float int2double ll2float ll2double", "i>f", n[0]) \
    X(FROM_UNSIGNED, "uint2float uint2double ull2float ull2double", "i>f", u[0]) \
    X(NARROW,     "double2float",        "f>f",    x[0]) \
    X(AS_INTEGER, "float_as_int float_as_uint double_as_longlong double2loint", "f>i", u[0]) \
    X(AS_FLOAT,   "int_as_float uint_as_float longlong_as_double", "i>f", u[0]) \
    X(HIGH_WORD,  "double2hiint",        "f>i",    u[0] >> 32) \
    X(FROM_WORDS, "hiloint2double",      "ii>f",   dtype_to_double(DTYPE_F64, u[0] << 32 | u[1])) \
    X(ABS,        "abs llabs",           "i>i",    n[0] < 0 ? -u[0] : u[0]) \
    X(CLZ,        "clz",                 "i>i",    u[0] ? __builtin_clzll(u[0]) + width - 64 : width) \
    X(POPC,       "popc",                "i>i",    __builtin_popcountll(u[0])) \
    X(FFS,        "ffs",                 "i>i",    __builtin_ffsll(n[0])) \
    X(BREV,       "brev",                "i>i",    reverse_bits(u[0]) >> (64 - width)) \
    X(BYTE_PERM,  "byte_perm",           "iii>i",  permute_bytes(u[1] << 32 | u[0], u[2])) \
    X(MULHI,      "mulhi mul64hi",       "ii>i",   (uint64_t)((__int128)n[0] * n[1] >> width)) \
    X(UMULHI,     "umulhi umul64hi",     "ii>i",   (uint64_t)((unsigned __int128)u[0] * u[1] >> width)) \
    X(MUL24,      "mul24",               "ii>i",   ((int64_t)(u[0] << 40) >> 40) * ((int64_t)(u[1] << 40) >> 40)) \
    X(UMUL24,     "umul24",              "ii>i",   (u[0] & 0xffffff) * (u[1] & 0xffffff)) \
    X(HADD,       "hadd",                "ii>i",   (int64_t)(((__int128)n[0] + n[1]) >> 1)) \
    X(RHADD,      "rhadd",               "ii>i",   (int64_t)(((__int128)n[0] + n[1] + 1) >> 1)) \
    X(UHADD,      "uhadd",               "ii>i",   (u[0] + u[1]) >> 1) \
    X(URHADD,     "urhadd",              "ii>i",   (u[0] + u[1] + 1) >> 1) \
    X(SAD,        "sad",                 "iii>i",  (n[0] > n[1] ? u[0] - u[1] : u[1] - u[0]) + u[2]) \
    X(USAD,       "usad",                "iii>i",  (u[0] > u[1] ? u[0] - u[1] : u[1] - u[0]) + u[2])
/* clang-format on */

/* A host.math op's variant is one of these, plus MATH_COUNT for each step of its rounding mode. */
enum math_function {
#define X(id, names, signature, value) MATH_##id,
    MATH_TABLE(X)
#undef X
    MATH_COUNT
};

/* Finds the variant for a symbol such as "__nv_fadd_rz", or for a math op's name. */
bool mathlib_find(const char *symbol, int64_t *out_variant);

bool mathlib_is_variant(int64_t variant);
const char *mathlib_signature(int64_t variant);
uint64_t mathlib_call(const struct lane_op *op, const uint64_t operands[MAX_LANE_OPERANDS]);
