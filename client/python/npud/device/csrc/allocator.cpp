#include "allocator.hpp"

#include "block_cache.hpp"
#include "connection.hpp"
#include "guard.hpp"

#include <atomic>
#include <cstdlib>
#include <cstring>
#include <iomanip>
#include <mutex>
#include <sstream>
#include <vector>

namespace npud
{
namespace
{

constexpr double MIB = 1 << 20;
constexpr int STATUS_REFUSED = 13; // NPU_REFUSED

// extension.py mirrors these two.
struct Counter {
    int64_t current, peak, allocated, freed;

    void add(size_t amount)
    {
        current += int64_t(amount);
        allocated += int64_t(amount);
        peak = std::max(peak, current);
    }

    void remove(size_t amount)
    {
        current -= int64_t(amount);
        freed += int64_t(amount);
    }
};

struct Usage {
    Counter allocated_bytes, reserved_bytes, allocations;
    int64_t failures;
    double fraction_allowed = 1;
};

std::string in_mib(double bytes)
{
    std::ostringstream text;
    text << std::fixed << std::setprecision(2) << bytes / MIB << " MiB";
    return text.str();
}

class Pool;

// Most new tensors are overwritten at once, so the library hears of an unwritten one only when a
// launch might read it, or an operator touches a part of it.
enum class Contents {
    WRITTEN,
    UNWRITTEN,
    POISONED
};

// The context of a DataPtr.
struct Allocation {
    Pool &pool;
    Block block;
    std::atomic<Contents> contents = Contents::WRITTEN;
    size_t place = 0; // among its pool's unwritten ones
    UseHistory uses = {};
};

// What one device holds for this process.
class Pool
{
  public:
    Pool(const Connection &connection, c10::DeviceIndex device)
        : connection_(connection), device_(device)
    {
    }

    // A forked child must leave such a pool alone: its memory, and its lock, are the parent's.
    bool is_inherited() const
    {
        return &connection_ != existing_connection();
    }

    // Null if there is no room, and `out_reason` then says why.
    void *allocate(size_t size, std::string *out_reason)
    {
        std::lock_guard lock(mutex_);
        std::optional<Block> cached = cache_.take(size);
        void *address = cached ? reuse(*cached, size) : reserve(size, out_reason);

        if (address) {
            usage.allocated_bytes.add(size);
            usage.allocations.add(1);
        }
        return address;
    }

    void free(Block block)
    {
        std::lock_guard lock(mutex_);

        usage.allocated_bytes.remove(block.size);
        usage.allocations.remove(1);
        if (cache_.offer(block))
            trim_cache(SIZE_MAX);
        else
            release(block);
    }

    void empty_cache()
    {
        std::lock_guard lock(mutex_);
        trim_cache(0);
    }

    void release_small_blocks()
    {
        std::lock_guard lock(mutex_);
        while (std::optional<Block> block = cache_.evict_small())
            release(*block);
    }

    void mark_unwritten(Allocation &allocation)
    {
        std::lock_guard lock(mutex_);

        if (allocation.contents.exchange(Contents::UNWRITTEN) != Contents::UNWRITTEN) {
            allocation.place = unwritten_.size();
            unwritten_.push_back(&allocation);
        }
    }

    // Returns true if the library has the allocation's poison, and so must hear of a touch.
    bool prepare_touch(Allocation &allocation, bool overwrites_all)
    {
        std::lock_guard lock(mutex_);
        bool was_poisoned = allocation.contents == Contents::POISONED;

        if (allocation.contents == Contents::UNWRITTEN)
            settle(allocation, overwrites_all ? Contents::WRITTEN : Contents::POISONED);
        if (overwrites_all)
            allocation.contents = Contents::WRITTEN;
        return was_poisoned || allocation.contents == Contents::POISONED;
    }

    void poison_unwritten()
    {
        std::lock_guard lock(mutex_);
        while (!unwritten_.empty())
            settle(*unwritten_.back(), Contents::POISONED);
    }

    Usage usage{};

  private:
    void settle(Allocation &allocation, Contents contents)
    {
        if (contents == Contents::POISONED)
            connection_.npu_poison(connection_.client, allocation.block.address);
        allocation.contents = contents;
        unwritten_.back()->place = allocation.place;
        unwritten_[allocation.place] = unwritten_.back();
        unwritten_.pop_back();
    }

    void *reuse(Block block, size_t size)
    {
        if (size < block.size) {
            int status = connection_.npu_shrink(connection_.client, block.address, size);
            TORCH_CHECK(status == 0, connection_.npu_error_message());
            usage.reserved_bytes.remove(block.size - size);
        }
        return block.address;
    }

    const char *name_of_limit() const
    {
        if (usage.fraction_allowed < 1)
            return "set_per_process_memory_fraction";
        return total_bytes(device_) <
                       int64_t(connection_.npu_device_memory(connection_.client, device_))
                   ? "NPUD_DEVICE_MEMORY_MIB, which is the host's memory unless it is set"
                   : "the daemon's setting devices: memory_mib";
    }

    void *reserve(size_t size, std::string *out_reason)
    {
        double allowed = double(total_bytes(device_)) * usage.fraction_allowed;
        double room = allowed - double(usage.allocated_bytes.current) - double(size);
        if (room < 0) {
            *out_reason =
                c10::str("Tried to allocate ", in_mib(double(size)), ", beyond ", name_of_limit());
            return nullptr;
        }
        trim_cache(size_t(room));

        void *address = nullptr;
        int status = connection_.npu_alloc(connection_.client, device_, size, &address);
        if (status == STATUS_REFUSED) {
            *out_reason = connection_.npu_error_message();
            return nullptr;
        }
        TORCH_CHECK(status == 0, connection_.npu_error_message());
        usage.reserved_bytes.add(size);
        return address;
    }

    void trim_cache(size_t most_bytes)
    {
        while (std::optional<Block> block = cache_.evict(most_bytes))
            release(*block);
    }

    void release(Block block)
    {
        connection_.npu_free(connection_.client, block.address);
        usage.reserved_bytes.remove(block.size);
    }

    const Connection &connection_;
    c10::DeviceIndex device_;
    std::mutex mutex_;
    BlockCache cache_;
    std::vector<Allocation *> unwritten_;
};

// Never freed, like the connection.
std::atomic<Pool *> pools[MAX_DEVICES];

Pool *existing_pool(int device)
{
    Pool *pool = pools[device];
    return pool && !pool->is_inherited() ? pool : nullptr;
}

Pool &pool_of(c10::DeviceIndex device)
{
    Pool *pool = pools[device];

    if (!pool || pool->is_inherited()) {
        auto *made = new Pool(connection(), device);
        if (!pools[device].compare_exchange_strong(pool, made))
            delete made; // another thread was first
    }
    return *pools[device];
}

void empty_caches()
{
    for (int device = 0; device < MAX_DEVICES; device++) {
        if (Pool *pool = existing_pool(device))
            pool->empty_cache();
    }
}

void touch_allocation(Allocation &allocation, size_t offset, size_t size, bool overwrites)
{
    if (allocation.contents != Contents::WRITTEN &&
        allocation.pool.prepare_touch(allocation, overwrites && size == allocation.block.size))
        connection().npu_touch(connection().client,
                               static_cast<char *>(allocation.block.address) + offset, size,
                               overwrites);
}

// A block that is reused must not get its poison later.
void free_allocation(void *context)
{
    std::unique_ptr<Allocation> allocation(static_cast<Allocation *>(context));

    if (allocation->pool.is_inherited())
        return;
    touch_allocation(*allocation, 0, allocation->block.size, true);
    allocation->pool.free(allocation->block);
}

Allocation *allocation_of(const c10::Storage &storage)
{
    auto *allocation = storage.data_ptr().cast_context<Allocation>(free_allocation);
    return allocation && !allocation->pool.is_inherited() ? allocation : nullptr;
}

c10::DataPtr allocate_on(c10::DeviceIndex device, size_t size)
{
    if (size == 0)
        return {nullptr, c10::Device(NPU, device)};

    Pool &pool = pool_of(device);
    std::string reason;
    void *address = pool.allocate(size, &reason);
    if (!address) {
        // A shared daemon's quota counts the cached blocks, and those of all devices together.
        empty_caches();
        address = pool.allocate(size, &reason);
    }
    if (!address)
        fail_out_of_memory(device, reason);
    return {address, new Allocation{pool, {address, size}}, free_allocation, {NPU, device}};
}

struct DeviceAllocator : c10::Allocator {
    c10::DataPtr allocate(size_t size) override
    {
        return allocate_on(current_device(), size);
    }

    void copy_data(void *target, const void *source, size_t size) const override
    {
        default_copy_data(target, source, size);
    }
};

struct HostViewAllocator final : DeviceAllocator {
    c10::DataPtr allocate(size_t size) override
    {
        c10::DataPtr memory = DeviceAllocator::allocate(size);
        memory.unsafe_set_device(c10::kCPU);
        return memory;
    }
};

REGISTER_ALLOCATOR(NPU, device_allocator())

} // namespace

c10::Allocator *device_allocator()
{
    static auto *allocator = new DeviceAllocator;
    return allocator;
}

c10::Allocator *host_view_allocator()
{
    static auto *allocator = new HostViewAllocator;
    return allocator;
}

void check_not_inherited(const c10::Storage &storage)
{
    auto *allocation = storage.data_ptr().cast_context<Allocation>(free_allocation);

    TORCH_CHECK(!allocation || !allocation->pool.is_inherited(),
                "This npu tensor belongs to the process that this one was forked from. Make the "
                "tensor in the child, or use the 'spawn' start method.");
}

void mark_unwritten(const c10::Storage &storage)
{
    if (Allocation *allocation = allocation_of(storage))
        allocation->pool.mark_unwritten(*allocation);
}

// A storage with no allocation may have borrowed another's memory, as through DLPack.
bool may_hold_poison(const c10::Storage &storage)
{
    Allocation *allocation = allocation_of(storage);
    return allocation ? allocation->contents != Contents::WRITTEN : storage.data() != nullptr;
}

void touch_bytes(const c10::Storage &storage, size_t offset, size_t size, bool overwrites)
{
    if (size == 0)
        return;
    if (Allocation *allocation = allocation_of(storage)) {
        touch_allocation(*allocation, offset, size, overwrites);
    } else if (Pool *pool = existing_pool(storage.device().index())) {
        pool->poison_unwritten();
        connection().npu_touch(connection().client,
                               static_cast<char *>(storage.mutable_data()) + offset, size,
                               overwrites);
    }
}

UseHistory *use_history(const c10::Storage &storage)
{
    Allocation *allocation = allocation_of(storage);
    return allocation ? &allocation->uses : nullptr;
}

// Pages come when first touched, so beyond the host's memory lies a kill, not an exception.
int64_t total_bytes(int64_t device)
{
    const Connection &daemon = connection();
    double limit = double(daemon.host_bytes);

    if (const char *text = std::getenv("NPUD_DEVICE_MEMORY_MIB"); text && *text) {
        char *end;
        limit = std::strtod(text, &end) * MIB;
        TORCH_CHECK_VALUE(end != text && !end[std::strspn(end, " \t\r\n")] && limit >= 0,
                          "NPUD_DEVICE_MEMORY_MIB must be a number, not '", text, "'");
    }
    return int64_t(std::min(limit, double(daemon.npu_device_memory(daemon.client, device))));
}

void fail_out_of_memory(c10::DeviceIndex device, const std::string &reason)
{
    Usage &usage = pool_of(device).usage;

    usage.failures++;
    C10_THROW_ERROR(OutOfMemoryError,
                    c10::str("NPU out of memory. ", reason, " (NPU ", int(device), "; ",
                             in_mib(double(total_bytes(device))), " total capacity; ",
                             in_mib(double(usage.allocated_bytes.current)), " already allocated)"));
}

// Python connects before it calls this, so that it cannot fail.
NPUD_EXPORT Usage *npud_usage(int device)
{
    return &pool_of(c10::DeviceIndex(device)).usage;
}

NPUD_EXPORT void npud_empty_caches()
{
    empty_caches();
}

// Gives the current device. Its small cached blocks are freed first, so that a kernel that is given
// the address of a dead tensor faults.
NPUD_EXPORT int npud_prepare_launch()
{
    if (Pool *pool = existing_pool(current_device())) {
        pool->release_small_blocks();
        pool->poison_unwritten();
    }
    return current_device();
}

} // namespace npud
