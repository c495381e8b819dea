#include "support/check.hpp"
#include "sync/ring.hpp"

#include <timewarp/math/random.hpp>

#include <map>

namespace ring_test {

namespace tw = timewarp;

TEST_CASE("a ring holds the number that was claimed last for each place, however far its numbers jump") {
    for (const std::int64_t capacity : {1, 2, 7, 16}) {
        CAPTURE(capacity);
        tw::Random random(1);
        tw::detail::Ring<std::int64_t> ring(capacity);
        std::map<std::int64_t, std::int64_t> by_place;
        std::int64_t number = 0;
        for (int turn = 0; turn < 400; ++turn) {
            if (turn == 200) {
                ring.grow(0);
                for (const auto& [place, held] : std::exchange(by_place, {}))
                    by_place[held % ring.capacity()] = held;
            }
            const std::int64_t reach = random.chance(0.1) ? 5 * capacity : 2;
            number = std::max<std::int64_t>(0, number + 1 + random.between(-reach, reach));
            ring.claim(number) = by_place[number % ring.capacity()] = number;

            for (std::int64_t asked = number - 6 * capacity; asked <= number + 6 * capacity; ++asked) {
                const auto place = by_place.find(asked % ring.capacity());
                const std::int64_t* found = ring.find(asked);
                REQUIRE((found != nullptr) == (place != by_place.end() && place->second == asked));
                if (found != nullptr) REQUIRE(*found == asked);
            }
        }
    }
}

} // namespace ring_test
