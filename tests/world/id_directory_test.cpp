#include "support/check.hpp"

#include <timewarp/world/detail/id_directory.hpp>
#include <timewarp/world/detail/ids.hpp>

#include <algorithm>
#include <bit>
#include <vector>

namespace id_directory_test {

namespace tw = timewarp;

// A wrong guess only costs a search, so no test of a world would notice one.
TEST_CASE("tags guess the row of most ids from spawn_by, even in a list that is full") {
    for (const std::size_t count : {100, 10'000, 16'384}) {
        CAPTURE(count);
        // Others lie on both sides of their range.
        std::vector ids{tw::Entity::from_id(1), tw::detail::exempt_id(1)};
        while (ids.size() < count) ids.push_back(tw::detail::derived_id(ids.front(), ids.size()));
        std::ranges::sort(ids);

        tw::detail::IdDirectory directory;
        directory.reserve(std::bit_ceil(count));
        directory.build(ids);
        directory.tag(ids);
        std::size_t right = 0;
        for (tw::detail::Row row = 0; row < count; ++row) right += directory.guess(ids[row]) == row ? 1 : 0;
        // With eight ids to a part on average, one in seven comes after the eight that have tags.
        CHECK(right > count * 4 / 5);

        directory.clear();
        CHECK_FALSE(directory.tagged());
    }
}

} // namespace id_directory_test
