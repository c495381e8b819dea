#include <timewarp/math/float_check.hpp>

timewarp::detail::FloatFaults PROBE() {
    return timewarp::detail::probe_floats();
}
