#include <timewarp/world/detail/new_rows.hpp>

namespace timewarp::detail {

Row NewRows::position(Entity entity) const noexcept {
    return ids_.empty() || !entity ? no_row : index_.find(ids_.data(), entity);
}

const void* NewRows::find(Entity entity) const noexcept {
    const Row i = position(entity);
    return i == no_row ? nullptr : value(i);
}

void* NewRows::add(Entity entity, const void* value) {
    const std::size_t i = ids_.size();
    if (i / block == blocks_.size()) blocks_.emplace_back(*type_).reserve(block);
    ids_.reserve(block);
    ValueArray& values = blocks_[i / block];
    if (value != nullptr) {
        values.append(value, 1);
    } else {
        values.append_default();
    }
    ids_.push_back(entity);
    index_.add_last(ids_);
    return values[i % block];
}

void NewRows::drop(Entity entity) noexcept {
    if (const Row i = position(entity); i != no_row) ids_[i] = Entity{};
}

void NewRows::clear() noexcept {
    for (std::size_t i = 0; i * block < ids_.size(); ++i) blocks_[i].clear();
    ids_.clear();
    index_.clear();
}

} // namespace timewarp::detail
