#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <vector>

namespace timewarp::detail {

/// The part of a Pool that is the same for every type.
class PoolBase {
public:
    /// Says how many objects will usually be enough, so that doubling stops there before it goes further.
    void expect(std::size_t count) noexcept { expected_ = count; }

protected:
    [[nodiscard]] std::size_t size() const noexcept { return all_.size(); }
    [[nodiscard]] std::span<void* const> spares() const noexcept { return {free_.data(), free_count_}; }
    [[nodiscard]] bool dry() const noexcept { return free_count_ == 0; }
    [[nodiscard]] void* pop() noexcept { return free_[--free_count_]; }
    void push(void* object) noexcept { free_[free_count_++] = object; }

    /// How many cheap objects to make when it has run dry.
    [[nodiscard]] std::size_t batch() const noexcept;
    void adopt(std::shared_ptr<void> object);

private:
    std::vector<void*> free_; ///< As long as all_, so that push() never allocates.
    std::size_t free_count_ = 0;
    std::vector<std::shared_ptr<const void>> all_;
    std::size_t expected_ = 0;
};

/// Owns objects that are lent out and given back, with the memory that they have grown.
template <class T> class Pool : public PoolBase {
public:
    /// The most recently returned object, or a new one from `make()`, which gives a smart pointer. A pool of
    /// `cheap` objects doubles when it runs dry, so that it soon stops allocating for good.
    template <class Make> [[nodiscard]] T* take(const Make& make, bool cheap = true) {
        if (dry()) {
            for (std::size_t left = cheap ? batch() : 1; left > 0; --left) adopt(make());
        }
        return static_cast<T*>(pop());
    }

    void give(T* object) noexcept { push(object); }

    /// Makes objects until it owns `count`.
    template <class Make> void stock(std::size_t count, const Make& make) {
        while (size() < count) adopt(make());
    }

    /// Visits those that are not lent out.
    template <class Visit> void each_spare(const Visit& visit) {
        for (void* object : spares()) visit(*static_cast<T*>(object));
    }
};

} // namespace timewarp::detail
