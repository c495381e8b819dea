add_library(timewarp)
add_library(timewarp::timewarp ALIAS timewarp)
target_compile_features(timewarp PUBLIC cxx_std_20)
target_include_directories(timewarp
  PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
  PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_include_directories(timewarp SYSTEM PRIVATE ${TIMEWARP_XXHASH_INCLUDE_DIR})
target_link_libraries(timewarp PUBLIC cereal::cereal PRIVATE $<BUILD_INTERFACE:Boost::headers>)
timewarp_warnings(timewarp)
timewarp_exact_floats(timewarp)

set(layers base codec math world game rollback verify record)
if(NOT TIMEWARP_REPLAY_LAYERS_ONLY) # Set by tests/platforms, which is built many times.
  list(APPEND layers state present net sync session asio)
endif()
if(TIMEWARP_BUILD_SECURE)
  list(APPEND layers secure c)
endif()

set(libraries timewarp)
foreach(layer IN LISTS layers)
  add_subdirectory(${layer})
  if(TARGET timewarp-${layer})
    list(APPEND libraries timewarp-${layer})
  endif()
endforeach()

foreach(library IN LISTS libraries)
  timewarp_library(${library})
endforeach()
set(timewarp_libraries ${libraries} PARENT_SCOPE)
