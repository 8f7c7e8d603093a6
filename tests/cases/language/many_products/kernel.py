import triton
import triton.language as tl


@triton.jit
def many_products(pool_ptr, out_ptr, sizes_ptr, table_ptr, count, B: tl.constexpr):
    p, i = tl.program_id(0), tl.arange(0, B)
    table = table_ptr + p * count * 3
    source, target = pool_ptr, out_ptr
    for g in range(count):
        m, n = tl.load(sizes_ptr + 3 * g), tl.load(sizes_ptr + 3 * g + 1)
        k = tl.load(sizes_ptr + 3 * g + 2)
        tl.store(table + 3 * g, source.to(tl.int64))
        tl.store(table + 3 * g + 1, (source + m * k).to(tl.int64))
        tl.store(table + 3 * g + 2, target.to(tl.int64))
        source += m * k + k * n
        target += m * n
    tl.debug_barrier()
    tile, passed = p, 0
    for g in range(count):
        m, n = tl.load(sizes_ptr + 3 * g), tl.load(sizes_ptr + 3 * g + 1)
        k = tl.load(sizes_ptr + 3 * g + 2)
        tiles = (m // B) * (n // B)
        while tile >= passed and tile < passed + tiles:
            a = tl.load(table + 3 * g).to(tl.pointer_type(tl.float16))
            b = tl.load(table + 3 * g + 1).to(tl.pointer_type(tl.float16))
            c = tl.load(table + 3 * g + 2).to(tl.pointer_type(tl.float16))
            rows = (tile - passed) // (n // B) * B + i[:, None]
            columns = (tile - passed) % (n // B) * B + i[None, :]
            total = tl.zeros([B, B], tl.float32)
            for at in range(0, k, B):
                left = tl.load(a + rows * k + at + i[None, :])
                total += tl.dot(left, tl.load(b + (at + i[:, None]) * n + columns))
            tl.store(c + rows * n + columns, total)
            tile += tl.num_programs(0)
        passed += tiles
