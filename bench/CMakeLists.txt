add_executable(timewarp-bench
  ${PROJECT_SOURCE_DIR}/tests/support/allocations.cpp
  codec.cpp
  harness/chart.cpp
  harness/report.cpp
  harness/trial.cpp
  main.cpp
  rollback/arrays.cpp
  rollback/benchmarks.cpp
  rollback/timeline_game.cpp
  rollback/work.cpp
  snapshots.cpp
  state_machines.cpp
)
target_include_directories(timewarp-bench PRIVATE ${CMAKE_CURRENT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/tests)
target_include_directories(timewarp-bench SYSTEM PRIVATE ${TIMEWARP_XXHASH_INCLUDE_DIR})
target_link_libraries(timewarp-bench PRIVATE timewarp::timewarp Boost::headers)
timewarp_warnings(timewarp-bench)
# Or where the linker puts a contender's inner loop moves its time by 5% from one build to the next.
if(CMAKE_CXX_COMPILER_ID MATCHES "GNU|Clang")
  target_compile_options(timewarp-bench PRIVATE -falign-functions=64 -falign-loops=32)
endif()

find_package(EnTT 3.13 CONFIG QUIET)
if(EnTT_FOUND)
  target_sources(timewarp-bench PRIVATE rollback/entt.cpp)
  target_compile_definitions(timewarp-bench PRIVATE TIMEWARP_BENCH_ENTT)
  target_link_libraries(timewarp-bench PRIVATE EnTT::EnTT)
else()
  message(STATUS "EnTT was not found, so timewarp-bench will not compare with it")
endif()

if(TARGET pitch-run)
  target_sources(timewarp-bench PRIVATE sessions/benchmarks.cpp sessions/cars.cpp sessions/cost.cpp
                                        sessions/cost_meter.cpp sessions/match.cpp)
  target_include_directories(timewarp-bench PRIVATE ${PROJECT_SOURCE_DIR}/src)
  target_compile_definitions(timewarp-bench PRIVATE TIMEWARP_BENCH_SESSIONS)
  target_link_libraries(timewarp-bench PRIVATE pitch-run timewarp::asio)
endif()

if(TIMEWARP_BUILD_TESTS)
  add_test(NAME "bench: all contenders reach the same state" COMMAND timewarp-bench --quick)
  set_tests_properties("bench: all contenders reach the same state" PROPERTIES LABELS bench TIMEOUT 300)
endif()
