set(sources client_server.cpp files.cpp game.cpp hosts.cpp main.cpp peers.cpp script.cpp values.cpp)

# These two take longest to compile, and change least.
set_source_files_properties(game.cpp values.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

if(TIMEWARP_BUILD_FUZZER)
  add_executable(timewarp-fuzz ${sources})
  target_link_options(timewarp-fuzz PRIVATE -fsanitize=fuzzer)
  foreach(target timewarp timewarp-secure timewarp-fuzz pitch-rules)
    # Tracing comparisons finds little in fields that are packed in bits, and would slow every test.
    target_compile_options(${target} PRIVATE -fsanitize=fuzzer-no-link -fno-sanitize-coverage=trace-cmp,stack-depth)
  endforeach()
else()
  # Never built, but known to clang-tidy.
  add_library(timewarp-fuzz OBJECT EXCLUDE_FROM_ALL ${sources})
endif()
target_include_directories(timewarp-fuzz PRIVATE ${PROJECT_SOURCE_DIR}/tests ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(timewarp-fuzz PRIVATE timewarp::secure pitch-rules)
timewarp_warnings(timewarp-fuzz)
