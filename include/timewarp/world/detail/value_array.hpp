#pragma once

#include <timewarp/world/detail/type_info.hpp>

#include <cstddef>
#include <cstring>
#include <utility>

namespace timewarp::detail {

/// Copies one value over another of the same type.
inline void assign_value(const TypeInfo& type, void* to, const void* from) {
    if (type.trivially_copyable) {
        std::memmove(to, from, type.size);
    } else {
        type.lifetime->assign(to, from);
    }
}

/// A vector whose element type is known at run time. The TypeInfo must outlive it.
class ValueArray {
public:
    explicit ValueArray(const TypeInfo& type) noexcept : type_(&type) {}
    ValueArray(const ValueArray& other) : type_(other.type_) { append(other.data_, other.size_); }
    ValueArray(ValueArray&& other) noexcept : type_(other.type_) { swap(other); }
    ValueArray& operator=(const ValueArray& other);
    ValueArray& operator=(ValueArray&& other) noexcept {
        swap(other);
        return *this;
    }
    ~ValueArray();

    [[nodiscard]] const TypeInfo& type() const noexcept { return *type_; }
    [[nodiscard]] std::size_t size() const noexcept { return size_; }
    [[nodiscard]] std::size_t capacity() const noexcept { return capacity_; }
    [[nodiscard]] void* data() noexcept { return data_; }
    [[nodiscard]] const void* data() const noexcept { return data_; }
    [[nodiscard]] void* operator[](std::size_t i) noexcept { return data_ + i * type_->size; }
    [[nodiscard]] const void* operator[](std::size_t i) const noexcept { return data_ + i * type_->size; }

    /// Makes room for exactly `count` values, if there is less.
    void reserve(std::size_t count) {
        if (count > capacity_) reallocate(count);
    }

    /// `values` must not point into this array.
    void append(const void* values, std::size_t count) {
        if (count == 0) return;
        make_room(count);
        if (type_->trivially_copyable) {
            std::memcpy((*this)[size_], values, count * type_->size);
        } else {
            type_->lifetime->copy((*this)[size_], values, count);
        }
        size_ += count;
    }

    /// Appends a default value and returns it.
    void* append_default() {
        make_room(1);
        void* const value = (*this)[size_];
        if (!type_->lifetime->stateless) type_->lifetime->construct(value, 1, type_->size);
        ++size_;
        return value;
    }

    /// For a trivially copyable type, within the capacity. The caller writes the values that this adds.
    void resize_unchecked(std::size_t count) noexcept { size_ = count; }

    /// The caller knows the type to be a trivially copyable T, and that there is room.
    template <class T> void append_unchecked(const T& value) noexcept {
        std::memcpy(data_ + size_++ * sizeof(T), &value, sizeof(T));
    }

    void assign(const void* values, std::size_t count) {
        clear();
        append(values, count);
    }

    void truncate(std::size_t count) noexcept {
        if (!type_->trivially_copyable) type_->lifetime->destroy((*this)[count], size_ - count);
        size_ = count;
    }

    void clear() noexcept { truncate(0); }

    void swap(ValueArray& other) noexcept {
        std::swap(data_, other.data_);
        std::swap(size_, other.size_);
        std::swap(capacity_, other.capacity_);
        std::swap(type_, other.type_);
    }

private:
    void make_room(std::size_t more) {
        if (size_ + more > capacity_) reallocate(size_ + (more > size_ ? more : size_));
    }
    void reallocate(std::size_t capacity);

    std::byte* data_ = nullptr;
    std::size_t size_ = 0;
    std::size_t capacity_ = 0;
    const TypeInfo* type_;
};

} // namespace timewarp::detail
