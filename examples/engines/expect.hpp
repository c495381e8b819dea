#pragma once

#include <cstdlib>
#include <iostream>
#include <string_view>

/// Prints what an example claims, and ends the program if it is not so.
inline void expect(bool holds, std::string_view claim) {
    std::cout << (holds ? "ok: " : "FAILED: ") << claim << '\n';
    if (!holds) std::exit(EXIT_FAILURE);
}
