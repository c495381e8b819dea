#pragma once

#include "pitch/rules/rules.hpp"

#include <timewarp/state/state_machines.hpp>

// The match has one machine for its Phase, and each footballer one for its Condition. Those who only read
// them can do without this header: see phase_of() and condition_of().

template <> struct timewarp::StateBackend<pitch::Phase> : timewarp::RootState<pitch::Phase::kick_off> {};
template <>
struct timewarp::StateBackend<pitch::Condition> : timewarp::RootState<pitch::Condition::running> {};

template <> struct timewarp::EnumRange<pitch::Phase> {
    static constexpr pitch::Phase min = pitch::Phase::kick_off, max = pitch::Phase::full_time;
};
template <> struct timewarp::EnumRange<pitch::Condition> {
    static constexpr pitch::Condition min = pitch::Condition::running, max = pitch::Condition::stunned;
};
