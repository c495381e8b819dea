# Settings that every target of the project shares, and that none passes on to its users.

function(timewarp_warnings target)
  if(MSVC)
    target_compile_options(${target} PRIVATE /W4)
  else()
    # Options structs are meant to be filled in part, by designated initialisers.
    target_compile_options(${target} PRIVATE -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wno-sign-conversion
                                             -Wno-missing-field-initializers)
  endif()
  set_target_properties(${target} PROPERTIES COMPILE_WARNING_AS_ERROR ${TIMEWARP_WARNINGS_AS_ERRORS})
endfunction()

# timewarp_add_tests(<folder> SOURCES <file>... [LIBRARIES <target>...])
# Builds test-<folder>, and gives CTest each of its cases under the label <folder>.
function(timewarp_add_tests folder)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LIBRARIES")
  add_executable(test-${folder} ${arg_SOURCES})
  target_link_libraries(test-${folder} PRIVATE timewarp-test-support ${arg_LIBRARIES})
  timewarp_warnings(test-${folder})
  doctest_discover_tests(test-${folder} TEST_PREFIX "${folder}: " PROPERTIES LABELS ${folder} TIMEOUT 300)
endfunction()
