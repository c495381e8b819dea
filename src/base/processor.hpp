#pragma once

#include <timewarp/base/detail/function_ref.hpp>

#include <cstdint>

namespace timewarp::detail {

/// What decides the quickest way to move memory. No result depends on it.
struct Processor {
    /// A Xeon of the Skylake, Cascade Lake or Cooper Lake kind, which share one model number.
    bool skylake_server = false;
    /// Whether it has AVX-512. Code that is built for any x86-64 moves only 16 bytes at once.
    bool wide_vectors = false;
    /// The largest cache that a core reaches, or 0 if the processor does not say.
    std::uint64_t cache_bytes = 0;
};

/// An answer of x86's CPUID instruction. It is all zeros for a leaf that the processor lacks.
struct CpuidAnswer {
    std::uint32_t eax = 0;
    std::uint32_t ebx = 0;
    std::uint32_t ecx = 0;
};

[[nodiscard]] Processor
describe_processor(FunctionRef<CpuidAnswer(std::uint32_t leaf, std::uint32_t subleaf)> ask) noexcept;

/// Only an x86-64 is asked, and only once.
[[nodiscard]] const Processor& this_processor() noexcept;

} // namespace timewarp::detail
