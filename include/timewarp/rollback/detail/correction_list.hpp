#pragma once

#include <timewarp/rollback/correction.hpp>
#include <timewarp/world/detail/value_array.hpp>

#include <memory>
#include <span>
#include <vector>

namespace timewarp::detail {

/// The corrections of one type, in the order of their making.
class CorrectionList {
public:
    explicit CorrectionList(const TypeInfo& type);

    [[nodiscard]] std::size_t size() const noexcept { return places_.size(); }

    [[nodiscard]] TimewarpCorrection<const void*> operator[](std::size_t i) const noexcept {
        return {places_[i].entity, places_[i].frame, values_[2 * i], values_[2 * i + 1]};
    }

    void add(const TimewarpCorrection<const void*>& correction);
    void clear() noexcept;

    /// The list as an array of the type's own, which is made when it is first asked for.
    template <class T> [[nodiscard]] std::span<const TimewarpCorrection<T>> typed() const {
        using Typed = std::vector<TimewarpCorrection<T>>;
        if (!typed_) typed_ = std::make_shared<Typed>();
        Typed& typed = *static_cast<Typed*>(typed_.get());
        typed.reserve(places_.capacity());
        if (typed_count_ == 0) typed.clear();
        for (; typed_count_ < size(); ++typed_count_) {
            const auto [entity, frame, before, after] = (*this)[typed_count_];
            typed.push_back({entity, frame, *static_cast<const T*>(before), *static_cast<const T*>(after)});
        }
        return typed;
    }

private:
    struct Place {
        Entity entity;
        Frame frame;
    };

    std::vector<Place> places_;
    ValueArray values_; ///< Before and after, by turns.
    mutable std::shared_ptr<void> typed_;
    mutable std::size_t typed_count_ = 0;
};

} // namespace timewarp::detail
