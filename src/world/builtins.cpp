#include "world/builtins.hpp"

#include <timewarp/math/random.hpp>
#include <timewarp/world/detail/type_info_of.hpp>

namespace timewarp::detail {

std::vector<StateType> builtin_types() {
    return {
        {"timewarp.Alive", type_info_of<Alive>()},
        {"timewarp.Children", type_info_of<SpawnCount>()},
        {"timewarp.OutsideRollback", type_info_of<OutsideRollback>(), Tracking::unsent},
        {"timewarp.Owner", type_info_of<Owner>()},
        {"timewarp.Random", type_info_of<Random>(resource_key<Random>)},
        {"timewarp.Spawns", type_info_of<SpawnCount>(resource_key<SpawnCount>)},
        {"timewarp.Teleports", type_info_of<TeleportCount>()},
    };
}

} // namespace timewarp::detail
