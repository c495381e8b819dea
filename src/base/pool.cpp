#include <timewarp/base/detail/pool.hpp>

namespace timewarp::detail {

void PoolBase::adopt(std::shared_ptr<void> object) {
    free_.resize(all_.size() + 1);
    void* address = object.get();
    all_.emplace_back(std::move(object));
    push(address);
}

} // namespace timewarp::detail
