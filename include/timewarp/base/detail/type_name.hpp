#pragma once

#include <string_view>

namespace timewarp::detail {

/// The name of T with its namespaces, as this compiler spells it.
template <class T> constexpr auto type_name() noexcept {
#if defined(_MSC_VER) && !defined(__clang__)
    const std::string_view signature = __FUNCSIG__;
    const std::size_t first = signature.find("type_name<") + 10;
    return signature.substr(first, signature.rfind(">(void)") - first);
#else
    const std::string_view signature = __PRETTY_FUNCTION__;
    if (signature.ends_with(">()")) { // g++ with -fno-pretty-templates
        const std::size_t first = signature.find("type_name<") + 10;
        return signature.substr(first, signature.size() - 3 - first);
    }
    const std::size_t first = signature.find("T = ") + 4;
    return signature.substr(first, signature.rfind(']') - first);
#endif
}

} // namespace timewarp::detail
