#include "support/allocations.hpp"

#include <cstddef>
#include <cstdlib>
#include <new>

#ifdef __GLIBC__
#include <malloc.h>
#endif

#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
#define TIMEWARP_SANITIZER_ALLOCATES
#elif defined(__has_feature)
#if __has_feature(address_sanitizer) || __has_feature(thread_sanitizer)
#define TIMEWARP_SANITIZER_ALLOCATES
#endif
#endif

namespace {
thread_local std::uint64_t count = 0;
thread_local std::uint64_t bytes = 0;
thread_local std::uint64_t denied_at = UINT64_MAX;
} // namespace

#ifdef TIMEWARP_SANITIZER_ALLOCATES

// Replacing `new` would switch off the sanitizer's own checks of it, so its hooks are used instead.
extern "C" int __sanitizer_install_malloc_and_free_hooks(void (*on_malloc)(const volatile void*, std::size_t),
                                                         void (*on_free)(const volatile void*));
extern "C" std::size_t __sanitizer_get_current_allocated_bytes();

namespace {
[[maybe_unused]] const int hooked = __sanitizer_install_malloc_and_free_hooks(
    [](const volatile void*, std::size_t size) { ++count, bytes += size; }, [](const volatile void*) {});
} // namespace

#else

// The standard library's array and nothrow forms call these.

namespace {

template <class Allocate> void* counted(std::size_t size, const Allocate& allocate) {
    void* const memory = count != denied_at ? allocate() : nullptr;
    if (memory == nullptr) throw std::bad_alloc();
    ++count;
    bytes += size;
    return memory;
}

} // namespace

void* operator new(std::size_t size) {
    return counted(size, [&] { return std::malloc(size == 0 ? 1 : size); });
}

void* operator new(std::size_t size, std::align_val_t alignment) {
    const auto unit = static_cast<std::size_t>(alignment);
#ifdef _WIN32
    return counted(size, [&] { return _aligned_malloc(size + 1, unit); });
#else
    const std::size_t rounded = size == 0 ? unit : (size + unit - 1) / unit * unit;
    return counted(size, [&] { return std::aligned_alloc(unit, rounded); });
#endif
}

void operator delete(void* memory) noexcept {
    std::free(memory);
}

void operator delete(void* memory, std::align_val_t) noexcept {
#ifdef _WIN32
    _aligned_free(memory);
#else
    std::free(memory);
#endif
}

void operator delete(void* memory, std::size_t) noexcept {
    operator delete(memory);
}

void operator delete(void* memory, std::size_t, std::align_val_t alignment) noexcept {
    operator delete(memory, alignment);
}

#endif

std::uint64_t support::allocations() noexcept {
    return count;
}

std::uint64_t support::allocated_bytes() noexcept {
    return bytes;
}

bool support::can_deny_memory() noexcept {
#ifdef TIMEWARP_SANITIZER_ALLOCATES
    return false;
#else
    return true;
#endif
}

void support::deny_memory_at(std::uint64_t total) noexcept {
    denied_at = total;
}

std::uint64_t support::heap_in_use() noexcept {
#if defined(TIMEWARP_SANITIZER_ALLOCATES)
    return __sanitizer_get_current_allocated_bytes();
#elif defined(__GLIBC__)
    const struct mallinfo2 heap = mallinfo2();
    return heap.uordblks + heap.hblkhd;
#else
    return 0;
#endif
}
