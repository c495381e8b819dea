#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <vector>

namespace timewarp::detail {

/// Owns objects that are lent out and given back, with the memory that they have grown.
template <class T> class Pool {
public:
    /// The most recently returned object, or a new one from `make()`, which gives a unique_ptr. A pool of
    /// `cheap` objects doubles when it runs dry, so that it soon stops allocating for good.
    template <class Make> [[nodiscard]] T* take(const Make& make, bool cheap = true) {
        if (free_.empty()) grow(make, cheap ? std::max<std::size_t>(all_.size(), 8) : 1);
        T* object = free_.back();
        free_.pop_back();
        return object;
    }

    void give(T* object) noexcept { free_.push_back(object); }

private:
    template <class Make> void grow(const Make& make, std::size_t count) {
        for (std::size_t i = 0; i < count; ++i) {
            all_.push_back(make());
            free_.reserve(all_.capacity()); // so that give() never allocates
            free_.push_back(all_.back().get());
        }
    }

    std::vector<T*> free_;
    std::vector<std::unique_ptr<T>> all_;
};

} // namespace timewarp::detail
