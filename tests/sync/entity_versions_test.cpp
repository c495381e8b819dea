#include "support/check.hpp"
#include "sync/entity_versions.hpp"

#include <timewarp/math/random.hpp>

#include <algorithm>
#include <map>

namespace entity_versions_test {

namespace tw = timewarp;

TEST_CASE("an entity's version at a frame is its latest by then whatever came or was asked before") {
    using Versions = std::map<tw::Frame, std::optional<tw::Bytes>, std::greater<>>;
    constexpr tw::Frame kept = 40;
    tw::detail::EntityVersions versions;
    std::map<tw::Entity, Versions> model;
    tw::Random random(11);
    const auto someone = [&] { return tw::Entity::from_id(random.below(12)); };
    int forgotten = 0;

    for (tw::Frame now = kept; now < 3000; ++now) {
        const tw::Entity added = someone();
        const tw::Frame frame = now - random.below(kept);
        std::optional<tw::Bytes> record;
        if (random.chance(0.7)) record.emplace(random.below(100), static_cast<std::byte>(now));
        REQUIRE(versions.add(added, frame, record));
        model[added].emplace(frame, record);
        if (now % 7 == 0) versions.forget_before(now - kept);

        const tw::Entity asked = someone();
        const tw::Frame at = now - random.below(kept);
        const auto handle = versions.find(asked);
        const tw::detail::Version found = handle ? versions.at(*handle, at) : tw::detail::Version();
        const auto expected = model[asked].lower_bound(at);
        const bool alive = expected != model[asked].end() && expected->second;
        REQUIRE(found.record.has_value() == alive);
        if (alive) {
            REQUIRE(found.frame == expected->first);
            REQUIRE(std::ranges::equal(*found.record, *expected->second));
        }
        forgotten += !handle && !model[asked].empty() ? 1 : 0;
    }
    CHECK(forgotten > 0);
}

TEST_CASE("entities are found at once and listed in ascending order in whatever order they came") {
    using namespace tw::detail;
    tw::Random random(1);
    EntityVersions versions;
    std::map<tw::Entity, Handle> expected;
    for (const int batch : {1, 7, 3000, 1, 1500}) {
        for (int i = 0; i < batch; ++i) {
            const tw::Entity entity = tw::Entity::from_id(random.below(10'000));
            const Handle handle = versions.add(entity, 0, std::nullopt).value();
            REQUIRE(expected.emplace(entity, handle).first->second == handle);
            REQUIRE(versions.find(entity) == handle);
        }
        const auto same = [](const EntityVersions::Listing& listing, const auto& pair) {
            return listing.entity == pair.first && listing.handle == pair.second;
        };
        CHECK(std::ranges::equal(versions.entities(), expected, same));
    }
}

TEST_CASE("a handle names its entity only until that is forgotten") {
    using namespace tw::detail;
    const tw::Entity first = tw::Entity::from_id(1);
    const tw::Entity second = tw::Entity::from_id(2);
    EntityVersions versions;
    const Handle handle = versions.add(first, 0, tw::ByteView()).value();
    REQUIRE(versions.add_to(handle, 5, std::nullopt));
    versions.forget_before(4);
    CHECK(versions.names(handle, first));

    versions.forget_before(5);
    CHECK_FALSE(versions.names(handle, first));
    REQUIRE(versions.add(second, 6, tw::ByteView()) == handle);
    CHECK_FALSE(versions.names(handle, first));
    CHECK(versions.names(handle, second));
}

} // namespace entity_versions_test
