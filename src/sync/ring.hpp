#pragma once

#include "base/prefetch.hpp"

#include <cstdint>
#include <utility>
#include <vector>

namespace timewarp::detail {

/// Values under numbers that rise, such as frames or packets. A number shares its place with those a whole
/// capacity away, and whichever was claimed last has it. Places keep the memory that their values have grown.
template <class T> class Ring {
public:
    explicit Ring(std::int64_t capacity, const T& blank = {})
        : places_(static_cast<std::size_t>(capacity), Place{vacant, blank}) {}

    [[nodiscard]] std::int64_t capacity() const noexcept { return std::ssize(places_); }

    /// Null unless `number` has its place.
    [[nodiscard]] const T* find(std::int64_t number) const noexcept {
        if (number < 0) return nullptr;
        const Place& place = places_[index(number)];
        return place.number == number ? &place.value : nullptr;
    }
    [[nodiscard]] T* find(std::int64_t number) noexcept {
        return const_cast<T*>(std::as_const(*this).find(number));
    }

    /// Gives `number`, which is not negative, its place, with whatever value was there.
    T& claim(std::int64_t number) noexcept {
        const std::size_t at = index(number);
        lap_start_ = number - static_cast<std::int64_t>(at);
        Place& place = places_[at];
        place.number = number;
        return place.value;
    }

    /// For a ring that is claimed a few numbers at a time: asks for the places that follow `number`, and has
    /// `prefetch_owned` ask for what one of their values points to.
    template <class Prefetch>
    void prefetch_after(std::int64_t number, const Prefetch& prefetch_owned) const noexcept {
        prefetch_owned(places_[index(number + 2)].value);
        prefetch_object(places_[index(number + 4)]);
    }

    /// Visits the value of every place, claimed or not.
    template <class Visit> void each_place(const Visit& visit) {
        for (Place& place : places_) visit(place.value);
    }

    /// Doubles the capacity, and keeps what is held.
    void grow(const T& blank) {
        Ring larger(2 * capacity(), blank);
        for (Place& place : places_) {
            if (place.number != vacant) larger.claim(place.number) = std::move(place.value);
        }
        *this = std::move(larger);
    }

    void clear() noexcept {
        for (Place& place : places_) place.number = vacant;
    }

private:
    static constexpr std::int64_t vacant = -1;

    struct Place {
        std::int64_t number;
        T value;
    };

    /// Most numbers are near the last that was claimed, and are spared a slow division.
    [[nodiscard]] std::size_t index(std::int64_t number) const noexcept {
        const auto at =
            static_cast<std::size_t>(number - lap_start_ + (number < lap_start_ ? capacity() : 0));
        return at < places_.size() ? at : static_cast<std::size_t>(number) % places_.size();
    }

    std::vector<Place> places_;
    std::int64_t lap_start_ = 0; ///< A multiple of the capacity.
};

} // namespace timewarp::detail
