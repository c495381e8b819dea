# Settings that every target of the project shares.

function(timewarp_warnings target)
  if(MSVC)
    target_compile_options(${target} PRIVATE /W4 /bigobj /utf-8)
    target_compile_definitions(${target} PRIVATE _CRT_SECURE_NO_WARNINGS)
  else()
    # Options structs are meant to be filled in part, by designated initialisers.
    target_compile_options(${target} PRIVATE -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wno-sign-conversion
                                             -Wno-missing-field-initializers)
  endif()
  set_target_properties(${target} PROPERTIES COMPILE_WARNING_AS_ERROR ${TIMEWARP_WARNINGS_AS_ERRORS})
endfunction()

# A fused multiply-add rounds once where the plain operations round twice, so machines would disagree.
# This is the one setting that is public, because it must reach every file that compiles simulation code.
function(timewarp_exact_floats target)
  if(MSVC) # Its own compiler fuses only when asked to, but clang-cl does.
    set(compilers Clang)
    set(flag /clang:-ffp-contract=off)
  else()
    set(compilers GNU,Clang,AppleClang)
    set(flag -ffp-contract=off)
  endif()
  target_compile_options(${target} PUBLIC
    $<$<OR:$<COMPILE_LANG_AND_ID:CXX,${compilers}>,$<COMPILE_LANG_AND_ID:C,${compilers}>>:${flag}>)
endfunction()

# Fits a library to be shared or static, and to be part of another project.
function(timewarp_library target)
  if(BUILD_SHARED_LIBS)
    # The headers' templates call into `detail`, so all is exported, whatever a parent project hides.
    set_target_properties(${target} PROPERTIES CXX_VISIBILITY_PRESET default WINDOWS_EXPORT_ALL_SYMBOLS ON
      VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
    if(NOT DEFINED CMAKE_INSTALL_RPATH)
      set_target_properties(${target} PROPERTIES INSTALL_RPATH $<IF:$<PLATFORM_ID:Darwin>,@loader_path,$ORIGIN>)
    endif()
  endif()
  if(NOT PROJECT_IS_TOP_LEVEL AND NOT TIMEWARP_INSTALL)
    set_target_properties(${target} PROPERTIES EXCLUDE_FROM_ALL ON) # The parent builds what it links.
  endif()
endfunction()

# Has CTest run an example, which checks its own result.
function(timewarp_test_example target label)
  if(TIMEWARP_BUILD_TESTS)
    add_test(NAME "${label}: the example ${target} holds" COMMAND ${target})
    set_tests_properties("${label}: the example ${target} holds" PROPERTIES LABELS ${label} TIMEOUT 300)
  endif()
endfunction()

# timewarp_add_tests(<folder> [BRIEF] SOURCES <file>... [LIBRARIES <target>...])
# Builds test-<folder>, and gives CTest each of its cases under the label <folder>. BRIEF tests take less time
# to run than to optimise, so the sanitizers' preset gives them -O0 in TIMEWARP_BRIEF_TEST_FLAGS. That turns off
# UBSan's object-size check, which is why the codec's tests are not BRIEF.
function(timewarp_add_tests folder)
  cmake_parse_arguments(PARSE_ARGV 1 arg BRIEF "" "SOURCES;LIBRARIES")
  add_executable(test-${folder} ${arg_SOURCES})
  if(arg_BRIEF)
    target_compile_options(test-${folder} PRIVATE ${TIMEWARP_BRIEF_TEST_FLAGS})
  endif()
  target_link_libraries(test-${folder} PRIVATE timewarp-test-support ${arg_LIBRARIES})
  timewarp_warnings(test-${folder})
  doctest_discover_tests(test-${folder} TEST_PREFIX "${folder}: " PROPERTIES LABELS ${folder} TIMEOUT 300)
endfunction()

# Compiles together the files that one target has in one folder, for each target in and below `directory`.
# Most of a file's time goes on the standard headers, and this reads them once. The price is that such files
# must not share a name even in their unnamed namespaces. A file with options of its own stays apart, and so
# does a test file unless all of it is in a namespace of its own, named like the file.
function(timewarp_unify directory)
  get_directory_property(targets DIRECTORY ${directory} BUILDSYSTEM_TARGETS)
  foreach(target IN LISTS targets)
    get_target_property(sources ${target} SOURCES)
    if(NOT sources MATCHES ";")
      continue()
    endif()
    set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP
      UNITY_BUILD_CODE_BEFORE_INCLUDE "// NOLINTNEXTLINE(bugprone-suspicious-include)")
    foreach(source IN LISTS sources)
      cmake_path(ABSOLUTE_PATH source BASE_DIRECTORY ${directory})
      file(STRINGS ${source} own_namespace REGEX "^namespace [a-z_:]*_test {")
      if(target MATCHES "^test-" AND NOT own_namespace)
        continue()
      endif()
      cmake_path(GET source PARENT_PATH folder)
      cmake_path(RELATIVE_PATH folder BASE_DIRECTORY ${PROJECT_SOURCE_DIR})
      string(MAKE_C_IDENTIFIER ${folder} group)
      set_source_files_properties(${source} TARGET_DIRECTORY ${target} PROPERTIES UNITY_GROUP ${group})
    endforeach()
  endforeach()

  get_directory_property(subdirectories DIRECTORY ${directory} SUBDIRECTORIES)
  foreach(subdirectory IN LISTS subdirectories)
    timewarp_unify(${subdirectory})
  endforeach()
endfunction()
