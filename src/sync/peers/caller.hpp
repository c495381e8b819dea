#pragma once

#include "sync/peers/greeting.hpp"

namespace timewarp::detail::peers {

/// Calls other peers until it is clear how to get into a match: by starting one with them, or through one of
/// them that is playing already. The transport and the build must outlive it.
///
/// Founders start once all have heard all the same nonces, or one of them is running the match of those
/// nonces.
class Caller {
public:
    struct Line {
        Address address{};
        Seats seats = 0;
    };

    /// `plan` is as in a Call. With one, the lines are all the other founders.
    Caller(Transport& transport, const Build& build, Seats seats, std::span<const Line> lines,
           std::uint64_t plan);

    /// Sends the calls that are due.
    void update(Time now);
    /// Returns the line if this is its first answer.
    const Line* take(const Answer& answer, Time now);
    /// What we say to a caller whose build is ours.
    [[nodiscard]] Answer answer(const Call& call) const;

    /// Set if we are to start a match, with these members.
    [[nodiscard]] std::optional<Roster> founders() const;
    [[nodiscard]] std::uint64_t nonce() const noexcept { return call_.nonce; }

    struct Invitation {
        Line line;
        std::uint64_t cookie = 0;
    };
    /// Set if we are to follow a running match. Go on calling update() until its feed is heard.
    [[nodiscard]] const std::optional<Invitation>& invitation() const noexcept { return invitation_; }

    struct Refusal {
        Verdict verdict = Verdict::refused;
        std::string text{};
        Time heard{};
    };
    /// Null until a little after it has been heard, so that the other end has time to hear ours.
    [[nodiscard]] const Refusal* refusal(Time now) const noexcept;

    /// One line on who is being waited for.
    [[nodiscard]] std::string describe_wait() const;

private:
    struct Callee {
        Line line;
        std::optional<Answer> answer{};
    };

    /// Set once every line has a founder's answer.
    [[nodiscard]] std::optional<Roster> planned_roster() const;
    void note_refusal(const Callee& callee, Time now);

    Transport* transport_;
    const Build* build_;
    Call call_;
    std::vector<Callee> callees_;
    std::optional<Time> called_;
    std::optional<Invitation> invitation_;
    std::optional<Refusal> refusal_;
};

} // namespace timewarp::detail::peers
