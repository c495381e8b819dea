#pragma once

// How a Walker `W` takes apart arrays, the standard library's types, and Cereal's sizes and blocks.

#include <timewarp/base/detail/function_ref.hpp>
#include <timewarp/codec/detail/forms.hpp>
#include <timewarp/codec/detail/inspector.hpp>

namespace timewarp::detail {

template <Form> struct FormTag {};

/// Sorts the elements of an unordered container by their encodings, an order that all machines agree on.
void sort_by_encoding(std::span<const void*> elements, FunctionRef<void(const void*, BitWriter&)> encode);

template <class T, class W> void walk_sample(W& walker) {
    if (!walker.visitor().begin_sample(typeid(T))) return;
    const auto sample = std::make_unique<T>();
    walker(*sample);
    walker.visitor().end_sample();
}

/// Walks a group that can hold values of the types `Held`, by calling `contents`.
template <class... Held, class W> void walk_group(W& walker, Group group, auto contents) {
    walker.open(group);
    if constexpr (W::purpose == Purpose::inspect) {
        if (walker.visitor().wants_samples()) {
            (walk_sample<Held>(walker), ...);
            walker.close();
            return;
        }
    }
    contents();
    walker.close();
}

template <class W, class T> TIMEWARP_INLINE void walk_element(W& walker, T&& element) {
    const std::size_t mark = walker.visitor().begin_element();
    walker(element);
    walker.visitor().end_element(mark);
}

template <class W, class T> TIMEWARP_INLINE void walk_elements(W& walker, T& sequence) {
    const auto walk_all = [&](auto& visitor) {
        W each = walker.with(visitor);
        for (auto& element : sequence) walk_element(each, element);
    };
    if constexpr (requires { walker.visitor().in_registers(walk_all); }) {
        // Flattened a second time, since g++ first does away with the walkers, and only then with their
        // grids.
        run_walk<typename T::value_type>([&] { walker.visitor().in_registers(walk_all); });
    } else {
        walk_all(walker.visitor());
    }
}

/// Walks the size of a resizable container, and gives it that size when reading.
template <class W, class T> void walk_size(W& walker, T& container) {
    [[maybe_unused]] const std::size_t size =
        walker.visitor().count(container.size(), sizeof(typename T::value_type));
    if constexpr (W::is_loading::value) container.resize(size);
}

template <class W, class T> void walk_parts(W& walker, T& tag, FormTag<Form::size_tag>) {
    constexpr bool loading = W::is_loading::value;
    [[maybe_unused]] const auto size =
        walker.visitor().count(loading ? 0 : static_cast<std::size_t>(tag.size), 1);
    if constexpr (loading) {
        tag.size = static_cast<std::remove_reference_t<decltype(tag.size)>>(size);
        if (static_cast<std::size_t>(tag.size) == size) return;
        tag.size = 0;
        walker.visitor().refuse();
    }
}

template <class W, class T> void walk_parts(W& walker, T& block, FormTag<Form::binary_data>) {
    void* const memory = const_cast<void*>(block.data);
    auto* const data = static_cast<std::byte*>(memory);
    walker.visitor().bytes(std::span(data, static_cast<std::size_t>(block.size)));
}

template <class W, class T> TIMEWARP_INLINE void walk_parts(W& walker, T& array, FormTag<Form::array>) {
    walker.open(Group::array);
    for (auto& element : array) walker(element);
    walker.close();
}

template <class W, class T> void walk_parts(W& walker, T& text, FormTag<Form::text>) {
    walk_group(walker, Group::text, [&] {
        walk_size(walker, text);
        walker.visitor().bytes(std::as_writable_bytes(std::span(text)));
    });
}

template <class W, class T> void walk_parts(W& walker, T& sequence, FormTag<Form::sequence>) {
    walk_group<typename T::value_type>(walker, Group::container, [&] {
        walk_size(walker, sequence);
        run_walk<typename T::value_type>([&] { walk_elements(walker, sequence); });
    });
}

template <class W, class T> void walk_parts(W& walker, T& bits, FormTag<Form::bits>) {
    const auto each_bit = [&] {
        for (std::size_t i = 0; i < bits.size(); ++i) {
            bool bit = bits[i];
            walker(bit);
            if constexpr (W::is_loading::value) bits[i] = bit;
        }
    };
    if constexpr (requires { bits.resize(0); }) {
        walk_group<bool>(walker, Group::container, [&] {
            walk_size(walker, bits);
            each_bit();
        });
    } else {
        walker.open(Group::array);
        each_bit();
        walker.close();
    }
}

/// Walks one element of a set, or of a map if it has a `value`. Keys are not rounded in place, nor put on
/// their container's grid, since that could reorder them.
template <class W> void walk_entry(W& walker, auto& key, auto&... value) {
    constexpr bool in_map = sizeof...(value) != 0;
    const std::size_t mark = walker.visitor().begin_element();
    if constexpr (in_map) {
        walker.open(Group::record);
        walker.name("key");
    }
    if constexpr (W::purpose != Purpose::round) walker.off_grid()(key);
    if constexpr (in_map) {
        walker(cereal::make_nvp("value", value)...);
        walker.close();
    }
    walker.visitor().end_element(mark);
}

/// Stands for a map's elements in its shape.
template <class Key, class Value> struct MapSample {
    Key key{};
    Value value{};

    template <class W> void serialize(W& walker) {
        walker.off_grid()(CEREAL_NVP(key));
        walker(CEREAL_NVP(value));
    }
};

template <class T, class W> void write_entry(W& walker, const typename T::value_type& entry) {
    if constexpr (form_of<T> == Form::map) {
        walk_entry(walker, entry.first, entry.second);
    } else {
        walk_entry(walker, entry);
    }
}

template <class W, class T> void write_entries(W& walker, const T& container) {
    using Entry = typename T::value_type;
    walker.visitor().count(container.size(), sizeof(Entry));
    if constexpr (W::purpose != Purpose::round && requires { container.hash_function(); }) {
        std::vector<const void*> entries;
        entries.reserve(container.size());
        for (const Entry& entry : container) entries.push_back(&entry);
        sort_by_encoding(entries, [&](const void* entry, BitWriter& out) {
            FieldWriter writer(out);
            auto sorter = walker.with(writer);
            write_entry<T>(sorter, *static_cast<const Entry*>(entry));
        });
        for (const void* entry : entries) write_entry<T>(walker, *static_cast<const Entry*>(entry));
    } else {
        for (const Entry& entry : container) write_entry<T>(walker, entry);
    }
}

template <class W, class T> void read_entries(W& walker, T& container) {
    container.clear();
    const std::size_t size = walker.visitor().count(0, sizeof(typename T::value_type));
    for (std::size_t i = 0; i < size && container.size() == i && walker.visitor().ok(); ++i) {
        typename T::key_type key{};
        if constexpr (form_of<T> == Form::map) {
            typename T::mapped_type value{};
            walk_entry(walker, key, value);
            container.emplace_hint(container.end(), std::move(key), std::move(value));
        } else {
            walk_entry(walker, key);
            container.emplace_hint(container.end(), std::move(key));
        }
    }
    if (container.size() != size) walker.visitor().refuse(); // A key came twice.
}

template <class W, class T> void walk_entries(W& walker, T& container) {
    if constexpr (W::is_loading::value) {
        read_entries(walker, container);
    } else {
        write_entries(walker, container);
    }
}

template <class W, class T> void walk_parts(W& walker, T& set, FormTag<Form::set>) {
    auto keys = walker.off_grid();
    walk_group<typename T::key_type>(keys, Group::container, [&] { walk_entries(keys, set); });
}

template <class W, class T> void walk_parts(W& walker, T& map, FormTag<Form::map>) {
    using Entry = MapSample<typename T::key_type, typename T::mapped_type>;
    walk_group<Entry>(walker, Group::container, [&] { walk_entries(walker, map); });
}

template <class W, class T> void walk_parts(W& walker, T& optional, FormTag<Form::optional>) {
    walk_group<typename T::value_type>(walker, Group::optional, [&] {
        const bool present = walker.visitor().choice(optional.has_value(), 2) != 0;
        if constexpr (W::is_loading::value) {
            if (!present) optional.reset();
            if (present && !optional) optional.emplace();
        }
        if (present) walker(*optional);
    });
}

template <class W, class T> void walk_parts(W& walker, T& pointer, FormTag<Form::pointer>) {
    using Target = typename T::element_type;
    static_assert(!std::is_polymorphic_v<Target>,
                  "timewarp: a polymorphic pointer cannot be encoded. Use std::variant.");
    walk_group<Target>(walker, Group::container, [&] {
        [[maybe_unused]] const std::size_t size = walker.visitor().count(pointer != nullptr, sizeof(Target));
        if constexpr (W::is_loading::value) {
            if (size > 1) walker.visitor().refuse();
            if (size != 1) pointer.reset();
            if (size == 1 && !pointer) pointer = std::make_unique<Target>();
        }
        if (pointer) walk_element(walker, *pointer);
    });
}

template <std::size_t index, class W, class T> void walk_alternative(W& walker, T& variant) {
    if constexpr (W::is_loading::value) {
        if (variant.index() != index) variant.template emplace<index>();
    }
    walker(*std::get_if<index>(&variant));
}

template <class W, class... Held>
void walk_parts(W& walker, std::variant<Held...>& variant, FormTag<Form::variant>) {
    walk_group<Held...>(walker, Group::variant, [&] {
        const std::size_t chosen = walker.visitor().choice(variant.index(), sizeof...(Held));
        [&]<std::size_t... index>(std::index_sequence<index...>) {
            ((chosen == index ? walk_alternative<index>(walker, variant) : void()), ...);
        }(std::index_sequence_for<Held...>{});
    });
}

template <class W, class T> void walk_parts(W& walker, T& tuple, FormTag<Form::tuple>) {
    walker.open(Group::record);
    std::apply(walker, tuple);
    walker.close();
}

template <class W, class T> void walk_parts(W& walker, T& duration, FormTag<Form::duration>) {
    // Standard libraries differ on the width of, say, std::chrono::minutes.
    using Rep = typename T::rep;
    auto ticks =
        static_cast<std::conditional_t<std::is_integral_v<Rep>, std::int64_t, Rep>>(duration.count());
    walker(ticks);
    if constexpr (W::is_loading::value) {
        duration = T(static_cast<Rep>(ticks));
        if (!identical(static_cast<decltype(ticks)>(duration.count()), ticks)) walker.visitor().refuse();
    } else if constexpr (W::purpose == Purpose::round) {
        duration = T(static_cast<Rep>(ticks));
    }
}

template <class W, class T> void walk_parts(W& walker, T& time, FormTag<Form::time_point>) {
    auto since_epoch = time.time_since_epoch();
    walker(since_epoch);
    if constexpr (W::is_loading::value || W::purpose == Purpose::round) time = T(since_epoch);
}

} // namespace timewarp::detail
