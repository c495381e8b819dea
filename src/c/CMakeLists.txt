add_library(timewarp-c boundary.cpp game.cpp sessions.cpp timeline.cpp world.cpp)
add_library(timewarp::c ALIAS timewarp-c)
set_target_properties(timewarp-c PROPERTIES EXPORT_NAME c)
target_include_directories(timewarp-c
  PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
  PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(timewarp-c PRIVATE timewarp::asio timewarp::secure)
timewarp_exact_floats(timewarp-c)
timewarp_warnings(timewarp-c)
