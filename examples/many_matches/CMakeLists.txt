find_package(Threads REQUIRED)

add_executable(many_matches main.cpp)
target_link_libraries(many_matches PRIVATE pitch-cli Boost::headers Threads::Threads)
# Boost 1.74 otherwise reaches for std::result_of, which libc++ no longer has.
target_compile_definitions(many_matches PRIVATE BOOST_ASIO_HAS_STD_INVOKE_RESULT)
timewarp_warnings(many_matches)
