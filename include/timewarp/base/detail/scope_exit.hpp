#pragma once

#include <utility>

namespace timewarp::detail {

/// Calls `undo` when the scope ends, unless it was released first.
template <class Undo> class ScopeExit {
public:
    explicit ScopeExit(Undo undo) : undo_(std::move(undo)) {}
    ScopeExit(const ScopeExit&) = delete;
    ScopeExit& operator=(const ScopeExit&) = delete;
    ~ScopeExit() { // NOLINT(bugprone-exception-escape): a failed undo leaves nothing to go on with
        if (armed_) undo_();
    }

    void release() noexcept { armed_ = false; }

private:
    Undo undo_;
    bool armed_ = true;
};

} // namespace timewarp::detail
