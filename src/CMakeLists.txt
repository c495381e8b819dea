add_library(timewarp)
add_library(timewarp::timewarp ALIAS timewarp)
target_compile_features(timewarp PUBLIC cxx_std_20)
target_include_directories(timewarp
  PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
  PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_include_directories(timewarp SYSTEM PRIVATE ${TIMEWARP_XXHASH_INCLUDE_DIR})
target_link_libraries(timewarp PUBLIC cereal::cereal PRIVATE Boost::headers)
timewarp_warnings(timewarp)

# A fused multiply-add rounds once where the plain operations round twice, so machines would disagree.
# The flag is public because it must reach every file that compiles simulation code.
target_compile_options(timewarp PUBLIC $<$<CXX_COMPILER_ID:GNU,Clang,AppleClang>:-ffp-contract=off>)

add_subdirectory(base)
add_subdirectory(codec)
add_subdirectory(math)
add_subdirectory(net)
add_subdirectory(asio)
add_subdirectory(secure)
add_subdirectory(verify)
add_subdirectory(world)
add_subdirectory(game)
add_subdirectory(rollback)
add_subdirectory(state)
add_subdirectory(present)
add_subdirectory(sync)
add_subdirectory(session)
add_subdirectory(record)
