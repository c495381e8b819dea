#pragma once

#include <timewarp/rollback/detail/correction_list.hpp>
#include <timewarp/world/detail/store.hpp>

#include <vector>

namespace timewarp::detail {

/// Finds what a rollback or a reset changes in the types that log corrections.
class Corrections {
public:
    explicit Corrections(Store& store);

    void clear() noexcept {
        for (Logged& logged : logged_) logged.list.clear();
    }

    void remember();

    /// Lists each value that differs from the remembered one, and returns how many did.
    std::size_t compare(Frame frame);

    /// Misuse if the type does not log them.
    [[nodiscard]] const CorrectionList& of(const StateType& type) const;

private:
    struct Logged {
        const Column* column;
        RowSetRef rows;
        ValueArray values;
        CorrectionList list;
    };

    Store* store_;
    std::vector<Logged> logged_;
};

} // namespace timewarp::detail
