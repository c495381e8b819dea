#include "base/processor.hpp"
#include "support/check.hpp"

#include <map>
#include <utility>

namespace processor_test {

using timewarp::detail::CpuidAnswer;
using timewarp::detail::Processor;

using Answers = std::map<std::pair<std::uint32_t, std::uint32_t>, CpuidAnswer>;

Processor described_by(const Answers& answers) {
    return timewarp::detail::describe_processor([&](std::uint32_t leaf, std::uint32_t subleaf) {
        const auto found = answers.find({leaf, subleaf});
        return found != answers.end() ? found->second : CpuidAnswer{};
    });
}

TEST_CASE("an AMD's cache is the one that a core reaches") {
    const Processor zen = described_by({{{1, 0}, {0x0080'0F12}},
                                        {{0x8000'001D, 0}, {0x0121, 0x01C0'003F, 0x003F}},
                                        {{0x8000'001D, 1}, {0x0122, 0x00C0'003F, 0x00FF}},
                                        {{0x8000'001D, 2}, {0x0143, 0x01C0'003F, 0x03FF}},
                                        {{0x8000'001D, 3}, {0x4163, 0x03C0'003F, 0x1FFF}}});
    CHECK(zen.cache_bytes == 8 << 20);
    CHECK_FALSE(zen.skylake_server);
}

TEST_CASE("an Intel's cache is its ways times its partitions, its sets and a line") {
    const CpuidAnswer cache{.eax = 0x0163, .ebx = 10 << 22 | 1 << 12 | 63, .ecx = 26'623};
    CHECK(described_by({{{4, 0}, cache}}).cache_bytes == 11 * 2 * 26'624 * 64);
}

TEST_CASE("a Skylake server is known by its family and model, whatever its stepping") {
    CHECK(described_by({{{1, 0}, {0x0005'0654}}}).skylake_server);
    CHECK(described_by({{{1, 0}, {0x0005'065B}}}).skylake_server);
    CHECK_FALSE(described_by({{{1, 0}, {0x0005'06E3}}}).skylake_server);
    CHECK_FALSE(described_by({{{1, 0}, {0x0005'0663}}}).skylake_server);
}

TEST_CASE("vectors are wide with AVX-512, and not with AVX2 alone") {
    CHECK(described_by({{{7, 0}, {.ebx = 1U << 16 | 1U << 5}}}).wide_vectors);
    CHECK_FALSE(described_by({{{7, 0}, {.ebx = ~(1U << 16)}}}).wide_vectors);
}

TEST_CASE("a processor that says nothing has no cache that is known") {
    CHECK(described_by({}).cache_bytes == 0);
}

TEST_CASE("a list of caches that never ends is read only so far") {
    const auto always = [](std::uint32_t, std::uint32_t) { return CpuidAnswer{0x0121, 0x01C0'003F, 0x003F}; };
    CHECK(timewarp::detail::describe_processor(always).cache_bytes == 32 << 10);
}

} // namespace processor_test
