#pragma once

#include <memory>
#include <utility>

namespace timewarp::detail {

/// A std::unique_ptr for the hidden part of a public class. Each kind of unique_ptr that a header holds costs
/// every file that includes it about a hundredth of a second to compile, and this costs next to nothing.
template <class T> class Owned {
public:
    Owned() noexcept = default;
    /// A template, so that only its callers pay for the unique_ptr.
    template <class Made> Owned(std::unique_ptr<Made> object) noexcept : object_(object.release()) {}
    Owned(Owned&& other) noexcept : object_(std::exchange(other.object_, nullptr)) {}
    Owned& operator=(Owned&& other) noexcept {
        Owned taken(std::move(other));
        std::swap(object_, taken.object_);
        return *this;
    }
    ~Owned() { std::default_delete<T>()(object_); }

    explicit operator bool() const noexcept { return object_ != nullptr; }
    [[nodiscard]] T* get() const noexcept { return object_; }
    T& operator*() const noexcept { return *object_; }
    T* operator->() const noexcept { return object_; }

private:
    T* object_ = nullptr;
};

} // namespace timewarp::detail
