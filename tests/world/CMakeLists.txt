timewarp_add_tests(world SOURCES copying_test.cpp id_directory_test.cpp many_rows_test.cpp world_test.cpp)

# The compiler is run directly, since a target that cannot be built would also stop clang-tidy.
function(timewarp_test_by_value query)
  set(name "world: ${query} does not compile with a callback that would write to a copy")
  add_test(NAME ${name} COMMAND_EXPAND_LISTS COMMAND ${CMAKE_CXX_COMPILER} -std=c++20 -fsyntax-only ${ARGN}
    "-I$<JOIN:$<TARGET_PROPERTY:timewarp,INCLUDE_DIRECTORIES>,;-I>" ${CMAKE_CURRENT_SOURCE_DIR}/by_value.cpp)
  set_tests_properties(${name} PROPERTIES LABELS world TIMEOUT 300
    PASS_REGULAR_EXPRESSION "takes a component by value")
endfunction()

if(CMAKE_CXX_COMPILER_ID MATCHES "GNU|Clang" AND NOT MSVC AND NOT CMAKE_CROSSCOMPILING)
  timewarp_test_by_value(each)
  timewarp_test_by_value(each_pair -DPAIRS)
endif()
