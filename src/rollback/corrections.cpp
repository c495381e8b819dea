#include "rollback/corrections.hpp"

namespace timewarp::detail {

CorrectionList::CorrectionList(const TypeInfo& type) : values_(type) {
    constexpr std::size_t usual = 32;
    entries_.reserve(usual);
    values_.reserve(2 * usual);
}

void CorrectionList::add(const TimewarpCorrection<const void*>& correction) {
    values_.append(correction.before, 1);
    values_.append(correction.after, 1);
    entries_.push_back({correction.entity, correction.frame, nullptr, nullptr});
}

std::span<const TimewarpCorrection<const void*>> CorrectionList::untyped() const noexcept {
    if (entries_.empty() || entries_.back().after != nullptr) return entries_;
    for (std::size_t i = 0; i < entries_.size(); ++i) {
        entries_[i].before = values_[2 * i];
        entries_[i].after = values_[2 * i + 1];
    }
    return entries_;
}

void CorrectionList::clear() noexcept {
    entries_.clear();
    values_.clear();
    typed_count_ = 0;
}

Corrections::Corrections(Store& store) : store_(&store) {
    for (const Column& column : store.columns()) {
        const StateType& type = column.type();
        if (type.log_corrections)
            logged_.push_back({&column, {}, ValueArray(type.info), CorrectionList(type.info)});
    }
}

void Corrections::remember() {
    store_->merge();
    for (Logged& logged : logged_) {
        logged.rows = logged.column->rows();
        logged.values.reserve(logged.column->values().capacity());
        logged.values = logged.column->values();
    }
}

std::size_t Corrections::compare(Frame frame) {
    store_->merge();
    std::size_t count = 0;
    for (Logged& logged : logged_) {
        visit_differences(ColumnView::of(*logged.rows, logged.values), logged.column->view(), Sameness::exact,
                          [&](Entity entity, const void* before, const void* after) {
                              if (before == nullptr || after == nullptr) return true;
                              logged.list.add({entity, frame, before, after});
                              ++count;
                              return true;
                          });
    }
    return count;
}

const CorrectionList& Corrections::of(const StateType& type) const {
    for (const Logged& logged : logged_) {
        if (&logged.column->type() == &type) return logged.list;
    }
    fail("\"", type.name, "\" does not log corrections. Register it with {.log_corrections = true}.");
}

} // namespace timewarp::detail
