#include <timewarp/base/detail/pool.hpp>

#include <algorithm>

namespace timewarp::detail {

std::size_t PoolBase::batch() const noexcept {
    const std::size_t doubling = std::max<std::size_t>(all_.size(), 8);
    return all_.size() < expected_ ? std::min(doubling, expected_ - all_.size()) : doubling;
}

void PoolBase::adopt(std::shared_ptr<void> object) {
    if (all_.size() < expected_ && 2 * all_.size() > expected_) {
        // Doubling would overshoot.
        all_.reserve(expected_);
        free_.reserve(expected_);
    }
    free_.resize(all_.size() + 1);
    void* address = object.get();
    all_.emplace_back(std::move(object));
    push(address);
}

} // namespace timewarp::detail
