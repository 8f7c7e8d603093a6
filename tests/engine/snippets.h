/* Pieces of TTIR for kernels that are about cores and their order. None holds a line break. */
#pragma once

/* clang-format off */
#define NUMBERS "%zero = arith.constant 0 : i32 %one = arith.constant 1 : i32 " \
                "%me = tt.get_program_id x : i32 %all = tt.get_num_programs x : i32 " \
                "%last = arith.subi %all, %one : i32 %is_first = arith.cmpi eq, %me, %zero : i32 " \
                "%is_last = arith.cmpi eq, %me, %last : i32 "

/* Work for both halves, on the 256 floats at %tile. */
#define MIX_WORK "%lanes = tt.make_range {start = 0 : i32, end = 256 : i32} : tensor<256xi32> " \
    "%square = tt.reshape %lanes : tensor<256xi32> -> tensor<16x16xi32> " \
    "%base = tt.splat %tile : !tt.ptr<f32> -> tensor<16x16x!tt.ptr<f32>> " \
    "%at = tt.addptr %base, %square : tensor<16x16x!tt.ptr<f32>>, tensor<16x16xi32> " \
    "%x = tt.load %at : tensor<16x16x!tt.ptr<f32>> " \
    "%none = arith.constant dense<0.0> : tensor<16x16xf32> " \
    "%product = tt.dot %x, %x, %none : tensor<16x16xf32> * tensor<16x16xf32> -> tensor<16x16xf32> " \
    "%y = math.exp %product : tensor<16x16xf32> " \
    "tt.store %at, %y : tensor<16x16x!tt.ptr<f32>> "

#define SUB_BLOCK "%sub = hivm.hir.get_sub_block_idx -> i64 %is_second = arith.trunci %sub : i64 to i1 "

#define CUBE_SETS(flag)    "hivm.hir.sync_block_set[<CUBE>, <PIPE_FIX>, <PIPE_MTE2>] flag = " #flag " "
#define VECTOR_WAITS(flag) "hivm.hir.sync_block_wait[<VECTOR>, <PIPE_FIX>, <PIPE_MTE2>] flag = " #flag " "
#define VECTOR_SETS(flag)  "hivm.hir.sync_block_set[<VECTOR>, <PIPE_MTE3>, <PIPE_MTE2>] flag = " #flag " "
#define CUBE_WAITS(flag)   "hivm.hir.sync_block_wait[<CUBE>, <PIPE_MTE3>, <PIPE_MTE2>] flag = " #flag " "
#define BARRIER(kind)      "hivm.hir.sync_block[<" #kind ">, 3 : index] tvector_pipe = <PIPE_ALL> "

#define IF(condition, then)     "scf.if %" #condition " { " then " } "
#define UNLESS(condition, then) "scf.if %" #condition " { } else { " then " } "

/* On the i32 at %p. */
#define STORE(value)       "tt.store %p, %" #value " : !tt.ptr<i32> "
#define LOAD               "%seen = tt.load %p : !tt.ptr<i32> "
#define POLL               "%seen = tt.load %p {isVolatile = true} : !tt.ptr<i32> "
#define ATOMIC(op, order, value) \
    "%seen = tt.atomic_rmw " #op ", " #order ", gpu, %p, %" #value " : (!tt.ptr<i32>, i32) -> i32 "
#define WHILE_ZERO(read)   "scf.while : () -> () { " read "%again = arith.cmpi eq, %seen, %zero : i32 " \
                           "scf.condition(%again) } do { scf.yield } "
/* clang-format on */
