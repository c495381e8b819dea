#!/usr/bin/env bash
# Builds the API reference, build/reference/html/index.html, with Doxygen. It fails at a warning, and if a
# public class or struct has no comment.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

rm -rf build/reference
mkdir -p build/reference
doxygen docs/Doxyfile

# Doxygen reports what lacks a comment only when it is not told to list everything.
doxygen - 2>build/reference/uncommented.txt <<EOF
@INCLUDE = docs/Doxyfile
EXTRACT_ALL = NO
GENERATE_HTML = NO
GENERATE_XML = YES
WARN_AS_ERROR = NO
EOF
! grep 'Compound .* is not documented' build/reference/uncommented.txt >&2
