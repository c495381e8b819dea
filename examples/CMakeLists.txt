add_subdirectory(pitch)
add_subdirectory(minimal)
timewarp_warnings(minimal)
add_subdirectory(many_matches)
