add_subdirectory(pitch)
add_subdirectory(minimal)
timewarp_warnings(minimal)
