"""The Conan 2 recipe. `conan create . -s compiler.cppstd=20` gives the targets of an installed timewarp."""

# Conan reads its settings from class attributes.
# ruff: noqa: RUF012

import os
import re

from conan import ConanFile
from conan.tools.build import check_min_cppstd, stdcpp_library
from conan.tools.cmake import CMake, CMakeToolchain, cmake_layout
from conan.tools.files import copy, load, rmdir


class Timewarp(ConanFile):
    name = "timewarp"
    description = "Server-authoritative client prediction with whole-world rollback"
    license = "MIT"
    package_type = "library"
    settings = "os", "arch", "compiler", "build_type"
    options = {"shared": [True, False], "fPIC": [True, False], "secure": [True, False]}
    default_options = {"shared": False, "fPIC": True, "secure": True}
    implements = ["auto_shared_fpic"]
    generators = "CMakeDeps"
    exports_sources = "CMakeLists.txt", "LICENSE", "cmake/*", "include/*", "src/*"

    def set_version(self):
        project = load(self, os.path.join(self.recipe_folder, "CMakeLists.txt"))
        self.version = re.search(r"project\(timewarp VERSION (\S+)", project).group(1)

    def requirements(self):
        self.requires("cereal/1.3.2", transitive_headers=True)
        self.requires("boost/[>=1.74 <2]", libs=False, visible=False, options={"header_only": True})
        self.requires("xxhash/[>=0.8 <1]", libs=False, visible=False)
        if self.options.secure:
            self.requires("libsodium/[>=1.0.18 <2]")

    def validate(self):
        check_min_cppstd(self, 20)

    def layout(self):
        cmake_layout(self)

    def generate(self):
        toolchain = CMakeToolchain(self)
        for part in "TESTS", "EXAMPLES", "BENCH":
            toolchain.cache_variables[f"TIMEWARP_BUILD_{part}"] = False
        toolchain.cache_variables["TIMEWARP_BUILD_SECURE"] = bool(self.options.secure)
        toolchain.generate()

    def build(self):
        cmake = CMake(self)
        cmake.configure()
        cmake.build()

    def package(self):
        CMake(self).install()
        copy(self, "LICENSE", self.source_folder, os.path.join(self.package_folder, "licenses"))
        for folder in "share", "lib/cmake":
            rmdir(self, os.path.join(self.package_folder, folder))

    def package_info(self):
        core = self._component("timewarp", "timewarp", ["cereal::cereal"])
        if self.settings.compiler != "msvc":
            clang_cl = self.settings.get_safe("compiler.runtime") is not None
            core.cflags = core.cxxflags = ["/clang:-ffp-contract=off" if clang_cl else "-ffp-contract=off"]

        asio = self._component("asio", "timewarp-asio", ["timewarp"])
        asio.system_libs = {"Windows": ["ws2_32", "mswsock"], "Linux": ["pthread"]}.get(str(self.settings.os), [])

        if self.options.secure:
            self._component("secure", "timewarp-secure", ["timewarp", "libsodium::libsodium"])
            c = self._component("c", "timewarp-c", ["asio", "secure"])
            runtime = stdcpp_library(self)
            if runtime and not self.options.shared:  # A C program's linker does not add these.
                c.system_libs = [runtime, "m"]

        # Conan would otherwise give the core's name to a target that links all of them.
        self.cpp_info.set_property("cmake_target_name", "timewarp::all")

    def _component(self, name, library, requires):
        component = self.cpp_info.components[name]
        component.set_property("cmake_target_name", f"timewarp::{name}")
        component.libs = [library]
        component.requires = requires
        return component
