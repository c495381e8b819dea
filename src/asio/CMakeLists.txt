find_package(Threads REQUIRED)

add_library(timewarp-asio udp_transport.cpp)
add_library(timewarp::asio ALIAS timewarp-asio)
set_target_properties(timewarp-asio PROPERTIES EXPORT_NAME asio)
target_link_libraries(timewarp-asio
  PUBLIC timewarp::timewarp
  PRIVATE $<BUILD_INTERFACE:Boost::headers> Threads::Threads $<$<PLATFORM_ID:Windows>:ws2_32 mswsock>)
# Boost 1.74 otherwise reaches for std::result_of, which libc++ no longer has.
target_compile_definitions(timewarp-asio PRIVATE
  BOOST_ASIO_HAS_STD_INVOKE_RESULT $<$<PLATFORM_ID:Windows>:_WIN32_WINNT=0x0A00>)
timewarp_warnings(timewarp-asio)
