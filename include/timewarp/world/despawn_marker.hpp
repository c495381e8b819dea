#pragma once

#include <timewarp/base/time.hpp>
#include <timewarp/world/detail/graves.hpp>

namespace timewarp {

class Timeline;

/// What is left of a despawned entity while a rollback or a revival can still reach it.
/// Timeline::despawn_marker() gives this view, which is valid until the timeline is next changed.
class DespawnMarker {
public:
    [[nodiscard]] Entity entity() const noexcept { return grave_->entity; }

    /// The first state that lacked the entity.
    [[nodiscard]] Frame frame() const noexcept { return frame_; }

    /// The T that it had when it went, or null.
    template <class T> [[nodiscard]] const T* find() const {
        return static_cast<const T*>(find(type_key<T>));
    }

    /// For a type that was described at run time.
    [[nodiscard]] const void* find(const TypeKey& type) const {
        const detail::TypeId id = schema_->at(type).id;
        for (const detail::Graves::Part part : graves_->parts(*grave_)) {
            if (part.type == id) return graves_->value(part);
        }
        return nullptr;
    }

private:
    friend class Timeline;

    DespawnMarker(const detail::Schema& schema, const detail::Graves& graves,
                  const detail::Graves::Grave& grave, Frame frame) noexcept
        : schema_(&schema), graves_(&graves), grave_(&grave), frame_(frame) {}

    const detail::Schema* schema_;
    const detail::Graves* graves_;
    const detail::Graves::Grave* grave_;
    Frame frame_;
};

} // namespace timewarp
