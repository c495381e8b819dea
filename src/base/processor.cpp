#include "base/processor.hpp"

#include <algorithm>
#include <array>

#if defined(__x86_64__)
#include <cpuid.h>
#elif defined(_M_X64)
#include <intrin.h>
#endif

namespace timewarp::detail {
namespace {

CpuidAnswer ask_cpuid([[maybe_unused]] std::uint32_t leaf, [[maybe_unused]] std::uint32_t subleaf) noexcept {
    std::array<unsigned, 4> registers{};
#if defined(__x86_64__)
    __get_cpuid_count(leaf, subleaf, registers.data(), &registers[1], &registers[2], &registers[3]);
#elif defined(_M_X64)
    // The first leaf of each range names its last. Asked for a later one, an Intel answers for another.
    std::array<int, 4> first{};
    __cpuid(first.data(), static_cast<int>(leaf & 0x8000'0000));
    if (leaf <= static_cast<std::uint32_t>(first[0]))
        __cpuidex(reinterpret_cast<int*>(registers.data()), static_cast<int>(leaf),
                  static_cast<int>(subleaf));
#endif
    return {registers[0], registers[1], registers[2]};
}

std::uint64_t bytes_of_cache(const CpuidAnswer& cache) noexcept {
    const std::uint64_t ways = (cache.ebx >> 22) + 1;
    const std::uint64_t partitions = (cache.ebx >> 12 & 0x3FF) + 1;
    const std::uint64_t line_bytes = (cache.ebx & 0xFFF) + 1;
    const std::uint64_t sets = std::uint64_t{cache.ecx} + 1;
    return ways * partitions * line_bytes * sets;
}

} // namespace

Processor describe_processor(FunctionRef<CpuidAnswer(std::uint32_t, std::uint32_t)> ask) noexcept {
    constexpr std::uint32_t family_and_model = 0x0FFF'0FF0;
    constexpr std::uint32_t family_6_model_85 = 0x0005'0650;
    constexpr std::uint32_t avx512_foundation = 1U << 16;
    Processor processor{.skylake_server = (ask(1, 0).eax & family_and_model) == family_6_model_85,
                        .wide_vectors = (ask(7, 0).ebx & avx512_foundation) != 0};

    // Each subleaf describes one cache. AMD's older leaf adds up caches of which a core reaches only one.
    constexpr std::uint32_t intel_caches = 4;
    constexpr std::uint32_t amd_caches = 0x8000'001D;
    constexpr std::uint32_t most_caches = 8;
    constexpr std::uint32_t cache_type = 0x1F;
    for (const std::uint32_t leaf : {intel_caches, amd_caches}) {
        for (std::uint32_t subleaf = 0; subleaf < most_caches; ++subleaf) {
            const CpuidAnswer cache = ask(leaf, subleaf);
            if ((cache.eax & cache_type) == 0) break;
            processor.cache_bytes = std::max(processor.cache_bytes, bytes_of_cache(cache));
        }
    }
    return processor;
}

const Processor& this_processor() noexcept {
    static const Processor processor = describe_processor(
        [](std::uint32_t leaf, std::uint32_t subleaf) { return ask_cpuid(leaf, subleaf); });
    return processor;
}

} // namespace timewarp::detail
