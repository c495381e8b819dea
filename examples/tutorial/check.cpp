#include "rules.hpp"

#include <iostream>

int main() {
    const auto result = tw::sync_test<Pad>(make_game());
    std::cout << result << '\n';
    return result ? 0 : 1;
}
