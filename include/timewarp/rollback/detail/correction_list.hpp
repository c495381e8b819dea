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

    /// Valid until the list is next changed.
    [[nodiscard]] std::span<const TimewarpCorrection<const void*>> untyped() const noexcept;

    void add(const TimewarpCorrection<const void*>& correction);
    void clear() noexcept;

    /// The list as an array of the type's own, which is made when it is first asked for.
    template <class T> [[nodiscard]] std::span<const TimewarpCorrection<T>> typed() const {
        using Typed = std::vector<TimewarpCorrection<T>>;
        if (!typed_) typed_ = std::make_shared<Typed>();
        Typed& typed = *static_cast<Typed*>(typed_.get());
        typed.reserve(entries_.capacity());
        if (typed_count_ == 0) typed.clear();
        for (const auto entries = untyped(); typed_count_ < entries.size(); ++typed_count_) {
            const auto [entity, frame, before, after] = entries[typed_count_];
            typed.push_back({entity, frame, *static_cast<const T*>(before), *static_cast<const T*>(after)});
        }
        return typed;
    }

private:
    /// Adding moves the values, so the entries point to none while the last does not.
    mutable std::vector<TimewarpCorrection<const void*>> entries_;
    ValueArray values_; ///< Before and after, by turns.
    mutable std::shared_ptr<void> typed_;
    mutable std::size_t typed_count_ = 0;
};

} // namespace timewarp::detail
