// Must not compile, with PAIRS defined or without: the callback would write to a copy.

#include <timewarp/world/world.hpp>

struct Health {
    int hp = 0;
};

void hurt(timewarp::World& world) {
#ifdef PAIRS
    world.each_pair<Health>([](timewarp::Entity, Health& a, timewarp::Entity, Health b) { b.hp -= a.hp; });
#else
    world.each<Health>([](Health health) { --health.hp; });
#endif
}
