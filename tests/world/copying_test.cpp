#include "support/check.hpp"
#include "world/copying.hpp"

#include <timewarp/math/random.hpp>

#include <algorithm>
#include <array>
#include <memory>

namespace copying_test {

namespace tw = timewarp;

using tw::detail::CopyMethod;

TEST_CASE("each way of copying copies every byte and no other, whichever suits this processor") {
    struct alignas(64) Memory {
        std::array<std::uint32_t, 20'000> words;
    };
    tw::Random random(7);
    const auto source = std::make_unique<Memory>();
    const auto before = std::make_unique<Memory>();
    for (std::uint32_t& word : source->words) word = static_cast<std::uint32_t>(random.next());
    std::ranges::transform(source->words, before->words.begin(), [](std::uint32_t word) { return ~word; });

    for (const CopyMethod method : {CopyMethod::plain, CopyMethod::streamed, CopyMethod::interleaved}) {
        for (const std::size_t bytes : {0U, 1U, 255U, 256U, 257U, 4095U, 4096U, 32'768U, 33'023U, 79'001U}) {
            for (const std::size_t first : {4U, 16U}) {
                INFO("method ", static_cast<int>(method), ", ", bytes, " bytes to word ", first);
                const auto expected = std::make_unique<Memory>(*before);
                const auto copied = std::make_unique<Memory>(*before);
                std::memcpy(&expected->words[first], &source->words[first], bytes);
                tw::detail::copy_large(&copied->words[first], &source->words[first], bytes, method);
                CHECK(std::ranges::equal(copied->words, expected->words));
            }
        }
    }
}

TEST_CASE("a copy of a few lines has every byte and no other, whatever its size") {
    std::array<std::uint8_t, 1100> source{};
    for (std::size_t i = 0; i < source.size(); ++i) source[i] = static_cast<std::uint8_t>(1 + i % 251);
    int sizes = 0;
    for (std::size_t bytes = 0; bytes + 8 <= source.size(); ++bytes) {
        if (!tw::detail::is_few_lines(bytes)) continue;
        ++sizes;
        decltype(source) expected{};
        decltype(source) copied{};
        std::memcpy(&expected[8], source.data(), bytes);
        tw::detail::copy_few_lines(&copied[8], source.data(), bytes);
        REQUIRE_MESSAGE(copied == expected, bytes, " bytes");
    }
    CHECK(sizes == 1024 - 63);
}

TEST_CASE("journals count on half of the last-level cache, and on 16 MiB where that is more or unknown") {
    using tw::detail::room_for_journals;
    CHECK(room_for_journals({.cache_bytes = 8 << 20}) == 4 << 20);
    CHECK(room_for_journals({.cache_bytes = 32 << 20}) == 16 << 20);
    CHECK(room_for_journals({.cache_bytes = 256 << 20}) == 16 << 20);
    CHECK(room_for_journals({}) == 16 << 20);
}

} // namespace copying_test
