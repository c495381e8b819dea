#include <timewarp/world/detail/value_array.hpp>

#include <algorithm>
#include <new>

namespace timewarp::detail {
namespace {

/// Whole cache lines, so that copies and vectorised loops do not straddle them. A tiny array is not worth
/// one.
std::align_val_t alignment_for(const TypeInfo& type, std::size_t capacity) {
    constexpr std::size_t line = 64;
    return std::align_val_t{
        std::max(type.alignment, capacity * type.size < line ? alignof(std::max_align_t) : line)};
}

} // namespace

ValueArray::~ValueArray() {
    if (data_ == nullptr) return;
    clear();
    ::operator delete(data_, alignment_for(*type_, capacity_));
}

ValueArray& ValueArray::operator=(const ValueArray& other) {
    if (this == &other) return *this;
    if (type_ != other.type_) *this = ValueArray(*other.type_);
    assign(other.data_, other.size_);
    return *this;
}

void ValueArray::reallocate(std::size_t capacity) {
    ValueArray larger(*type_);
    larger.data_ =
        static_cast<std::byte*>(::operator new(capacity * type_->size, alignment_for(*type_, capacity)));
    larger.capacity_ = capacity;
    larger.append(data_, size_);
    swap(larger);
}

} // namespace timewarp::detail
