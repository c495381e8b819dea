#pragma once

#include <timewarp/base/detail/owned.hpp>
#include <timewarp/world/detail/column.hpp>
#include <timewarp/world/detail/graves.hpp>

#include <memory>
#include <span>
#include <vector>

namespace timewarp::detail {

class RowMerger;

/// The columns of one world, and the way from a type to its column.
class Store {
public:
    explicit Store(std::shared_ptr<const Schema> schema);
    Store(const Store&) = delete;
    Store& operator=(const Store&) = delete;
    ~Store();

    [[nodiscard]] const Schema& schema() const noexcept { return *schema_; }
    [[nodiscard]] const std::shared_ptr<const Schema>& shared_schema() const noexcept { return schema_; }

    /// Misuse if the type is not registered.
    [[nodiscard]] Column& column(const TypeKey& key) {
        const Slot& slot = slots_[slot_of(key)];
        return slot.hash == key.hash ? *slot.column : find_column(key);
    }
    /// Null if the type is not registered.
    [[nodiscard]] const StateType* find_type(const TypeKey& key) const noexcept {
        const Slot& slot = slots_[slot_of(key)];
        if (slot.column == nullptr) return nullptr;
        return slot.hash == key.hash ? &slot.column->type() : schema_->find(key);
    }
    [[nodiscard]] Column& column(TypeId id) noexcept { return columns_[id]; }
    [[nodiscard]] std::span<Column> columns() noexcept { return {columns_.data(), columns_.size()}; }

    /// One row for each living entity.
    [[nodiscard]] Column& entities() noexcept { return *entities_; }
    [[nodiscard]] bool alive(Entity entity) const { return entities_->find(entity) != nullptr; }

    /// Those despawned since the history last took them.
    [[nodiscard]] Graves& graves() noexcept { return graves_; }

    [[nodiscard]] const ColumnActivity& activity() const noexcept { return activity_; }

    /// Keeps rows from moving while it lives, because somebody holds references to them.
    class Borrow {
    public:
        explicit Borrow(Store& store) : store_(&store) {
            store.merge();
            ++store.borrows_;
        }
        Borrow(const Borrow&) = delete;
        Borrow& operator=(const Borrow&) = delete;
        ~Borrow() { --store_->borrows_; }

        /// Says that its holder has let go of all references, so that rows may move before it goes on.
        void renew() const {
            if (!store_->activity_.unmerged.empty() && store_->borrows_ == 1) store_->merge_columns();
        }

    private:
        Store* store_;
    };

    /// Drops hidden rows and takes in new ones, unless the store is borrowed.
    void merge() {
        if (!activity_.unmerged.empty() && borrows_ == 0) merge_columns();
    }

    /// Rounds what has been written, and perhaps more: all else is on its grid, and so does not move. The
    /// entities that moved are listed if `moved` is not null.
    void round(std::vector<Entity>* moved) {
        if (!quantised_) return;
        for (Column* column : activity_.journaled) column->round(moved);
        for (Column* column : activity_.saved_ahead) {
            if (column->saved_ahead()) column->round(moved);
        }
    }

    /// Passes each open journal, with its column, to `keep`. The store must be merged.
    template <class Keep> void close_journals(const Keep& keep) {
        for (Column* column : activity_.journaled) keep(*column, column->close_journal());
        activity_.journaled.clear();
    }

    [[nodiscard]] ColumnList& saved_ahead() noexcept { return activity_.saved_ahead; }

    /// Undoes all that was done since the journals were last closed. It leaves alone the values of a
    /// column that is saved ahead, whose journal it does not have.
    void abandon() noexcept;

    /// Keeps all that was done since then, with no way back.
    void forget_journals() noexcept;

    /// Frees the memory that only building a large world needs. No journal may be out.
    void shrink();

    /// Makes the room that a small world can come to need while the journals of so many `phases` are out.
    void stock(std::size_t phases);

    /// Two lists in which to walk from owners to what they own.
    [[nodiscard]] std::array<std::vector<Entity>, 2>& generations() noexcept { return generations_; }

    /// A number that has not been drawn before, whatever was rolled back.
    [[nodiscard]] std::uint64_t draw_exempt_number() noexcept { return exempt_numbers_++; }

private:
    struct Slot {
        std::uint64_t hash = 0;
        Column* column = nullptr;
    };
    static constexpr std::size_t slot_count = 1024;

    /// A compile-time constant for typed calls. Of two types that want one slot, the second takes the slow
    /// way.
    [[nodiscard]] static constexpr std::size_t slot_of(const TypeKey& key) noexcept {
        return static_cast<std::size_t>((key.hash ^ key.hash >> 32) % slot_count);
    }
    [[nodiscard]] Column& find_column(const TypeKey& key);
    void merge_columns();

    std::shared_ptr<const Schema> schema_;
    RowSetPool sets_;
    ColumnActivity activity_;
    std::vector<Column> columns_;
    Column* entities_ = nullptr;
    Owned<RowMerger> merger_;
    Graves graves_;
    std::size_t borrows_ = 0;
    std::uint64_t exempt_numbers_ = 0;
    bool quantised_ = false;
    std::array<std::vector<Entity>, 2> generations_;
    std::array<Slot, slot_count> slots_{};
};

} // namespace timewarp::detail
