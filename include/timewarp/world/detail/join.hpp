#pragma once

#include <timewarp/world/detail/store.hpp>

#include <array>
#include <type_traits>
#include <utility>

namespace timewarp::detail {

/// Walks, in ascending id, the entities that have all of Ts. A const type is read and the others journaled.
template <class... Ts> class Join {
    static_assert(sizeof...(Ts) > 0, "timewarp: name at least one component type, as in each<Position>(f).");
    using Indices = std::index_sequence_for<Ts...>;

public:
    explicit Join(Store& store) : borrow_(store), store_(&store), columns_{&store.column(type_key<Ts>)...} {
        lead_ = columns_[0];
        for (const Column* column : columns_) {
            lined_up_ = lined_up_ && column->rows() == columns_[0]->rows();
            if (column->values().size() < lead_->values().size()) lead_ = column;
        }
    }

    /// Calls visit(lead_row, entity, Ts&...) for each, starting at a row of the shortest column.
    template <class Visit> void from(Row row, Visit&& visit) const {
        if (lined_up_ && row < lead_->values().size()) row = in_line(row, visit, Indices{});
        by_id(row, visit, Indices{});
    }

private:
    template <class T> static T* whole(Column& column) {
        if constexpr (std::is_const_v<T>) {
            return static_cast<T*>(column.values().data());
        } else {
            return static_cast<T*>(column.write_all());
        }
    }

    template <class T> static T& one(Column& column, Row row) {
        if constexpr (std::is_const_v<T>) {
            return static_cast<T*>(column.values().data())[row];
        } else {
            return column.write<T>(row);
        }
    }

    /// A plain loop, for as long as no row is hidden. Returns the row at which it stopped.
    template <class Visit, std::size_t... I>
    Row in_line(Row first, Visit& visit, std::index_sequence<I...>) const {
        const auto loop = [&](const Entity* ids, std::size_t count, const Hiding& hiding, Ts*... values) {
            std::size_t row = first;
            for (; row < count && hiding == Hiding::no; ++row) {
                visit(static_cast<Row>(row), ids[row], values[row]...);
            }
            return static_cast<Row>(row);
        };
        return loop(lead_->rows()->ids().data(), lead_->values().size(), store_->activity().hiding,
                    whole<Ts>(*columns_[I])...);
    }

    template <class Visit, std::size_t... I>
    void by_id(Row first, Visit& visit, std::index_sequence<I...>) const {
        const std::span<const Entity> ids = lead_->rows()->ids();
        std::array<Row, sizeof...(Ts)> next{};
        for (Row row = first; row < ids.size(); ++row) {
            if ((seek(*columns_[I], row, ids[row], next[I]) && ...)) {
                visit(row, ids[row], one<Ts>(*columns_[I], next[I] - 1)...);
            }
        }
    }

    /// Finds `entity` in `column`, trying the row `next` first, and leaves `next` just past it.
    bool seek(const Column& column, Row lead_row, Entity entity, Row& next) const {
        const std::span<const Entity> ids = column.rows()->ids();
        Row row = column.rows() == lead_->rows() ? lead_row : next;
        if (row >= ids.size() || ids[row] != entity) row = column.rows()->find(entity);
        if (row == no_row) return false;
        next = row + 1;
        return !column.hidden(row);
    }

    Store::Borrow borrow_;
    Store* store_;
    std::array<Column*, sizeof...(Ts)> columns_;
    const Column* lead_;
    bool lined_up_ = true;
};

} // namespace timewarp::detail
