timewarp_add_tests(math BRIEF SOURCES float_check_test.cpp math_test.cpp)

# The float check is tried on one file that is built with each flag that it warns of.
function(timewarp_add_float_probe name)
  add_library(test-probe-${name} OBJECT probe.cpp)
  target_link_libraries(test-probe-${name} PRIVATE timewarp::timewarp)
  target_compile_definitions(test-probe-${name} PRIVATE PROBE=probe_${name})
  target_compile_options(test-probe-${name} PRIVATE -O2 ${ARGN})
  target_link_libraries(test-math PRIVATE test-probe-${name})
endfunction()

if(CMAKE_CXX_COMPILER_ID MATCHES "GNU|Clang" AND NOT MSVC AND CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  # A file's own options come after the library's -ffp-contract=off.
  set_source_files_properties(probe.cpp PROPERTIES COMPILE_OPTIONS -ffp-contract=fast)
  timewarp_add_float_probe(fast_math -ffast-math -mno-fma -w)
  timewarp_add_float_probe(fused -mfma)
  target_compile_definitions(test-math PRIVATE TIMEWARP_FLOAT_PROBES)
endif()
