#pragma once

#include <timewarp/base/fail.hpp>
#include <timewarp/base/status.hpp>

#include <doctest/doctest.h>

#include <ostream>
#include <string>

/// Checks that `expression` is refused as misuse, with a message that contains `words`.
#define CHECK_MISUSE(expression, words)                                                                      \
    CHECK_THROWS_WITH_AS(static_cast<void>(expression), doctest::Contains(words), timewarp::Misuse)

#define REQUIRE_OK(expression) REQUIRE((expression) == timewarp::Status::ok)

template <> struct doctest::StringMaker<timewarp::Status> {
    static String convert(timewarp::Status status) { return std::string(to_string(status)).c_str(); }
};
