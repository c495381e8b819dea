// GLM's types as state: encoded, quantised and smoothed with no code of the game's.

#include "expect.hpp"

#include <timewarp/adapters/glm.hpp>
#include <timewarp/timewarp.hpp>

#include <algorithm>
#include <cmath>

namespace {

namespace tw = timewarp;
using namespace std::chrono_literals;

// [transform]
struct Transform {
    glm::vec3 position{0};
    glm::quat rotation{1, 0, 0, 0};

    template <class Archive> void serialize(Archive& archive) {
        archive(tw::quantised(CEREAL_NVP(position), {.min = -100, .max = 100, .step = 1.0 / 256}),
                tw::quantised_rotation(CEREAL_NVP(rotation), {.bits = 10}));
    }
};
// [/transform]

constexpr tw::Entity drone = tw::Entity::from_id(1);

template <class T> bool survives_encoding(const T& value) {
    return tw::decode<T>(tw::encode(value).bytes()) == value;
}

float degrees_between(const glm::quat& a, const glm::quat& b) {
    return glm::degrees(2 * std::acos(std::min(1.0F, std::abs(glm::dot(a, b)))));
}

void encode(const Transform& sent) {
    expect(survives_encoding(glm::ivec2(-1, 2)) && survives_encoding(glm::dvec4(0.1, 0.2, 0.3, 0.4)) &&
               survives_encoding(sent.rotation) && survives_encoding(glm::mat3x2(1, 2, 3, 4, 5, 6)),
           "vectors, quaternions and matrices come back exactly");

    const tw::Encoded encoded = tw::encode(sent);
    const Transform received = tw::decode<Transform>(encoded.bytes()).value_or(Transform{});
    expect(encoded.bytes().size() == 10, "a quantised transform takes 10 bytes in place of 28");
    expect(glm::distance(received.position, sent.position) < 0.004F &&
               degrees_between(received.rotation, sent.rotation) < 0.4F,
           "it arrives within a step");
}

void smooth(const Transform& truth) {
    tw::Game game;
    game.component<Transform>("Transform");
    game.setup([](tw::World& world) { world.spawn_as(drone, Transform{}); });
    tw::Timeline timeline(game, {.role = tw::Role::client});

    // [smooth]
    tw::Presenter presenter;
    const tw::Smoothed<glm::vec3> positions = presenter.smooth(&Transform::position);
    const tw::Smoothed<glm::quat> rotations = presenter.smooth(&Transform::rotation);
    // [/smooth]
    const auto play = [&](int frames) {
        for (; frames > 0; --frames) {
            timeline.advance();
            presenter.update(timeline, tw::Time(timeline.frame() * 16ms), 1);
        }
        return Transform{positions.at(drone).value(), rotations.at(drone).value()};
    };

    play(10);
    expect(timeline.insert_at(6, drone, truth) == tw::Status::ok, "the server's word is taken");
    const Transform midway = play(3);
    std::cout << "Cause: " << to_string(timeline.last_rollback()->cause) << ".\n";
    const float moved = glm::length(midway.position) / glm::length(truth.position);
    const float turned = degrees_between(midway.rotation, Transform{}.rotation);
    expect(moved > 0.2F && moved < 0.8F && turned > 18 && turned < 72, "what is drawn is on its way");
    expect(std::abs(glm::length(midway.rotation) - 1) < 1e-5F, "the quaternion stays a rotation");

    const Transform settled = play(60);
    expect(glm::distance(settled.position, truth.position) < 0.01F &&
               degrees_between(settled.rotation, truth.rotation) < 0.5F,
           "and arrives");
}

} // namespace

// NOLINTNEXTLINE(bugprone-exception-escape): a missing value is meant to end the run.
int main() {
    const Transform truth{{1.23F, -0.45F, 0.67F},
                          glm::angleAxis(glm::radians(90.0F), glm::normalize(glm::vec3(1, 2, 3)))};
    encode(truth);
    smooth(truth);
}
