#include "codec/round_trip.hpp"

#include <cereal/archives/binary.hpp>
#include <cereal/types/complex.hpp>
#include <cereal/types/forward_list.hpp>

#include <sstream>

namespace tw = timewarp;
using tw::detail::Serializable;
using tw::detail::TypedCodec;

namespace forms {

struct Number {
    int n = 0;
};

struct Free : Number {};
template <class A> void serialize(A& a, Free& value) {
    a(value.n);
}

struct Private : Number {
private:
    friend cereal::access;
    template <class A> void serialize(A& a) { a(n); }
};

struct Split : Number {
    template <class A> void save(A& a) const { a(n * 2); }
    template <class A> void load(A& a) {
        a(n);
        n /= 2;
    }
};

struct FreeSplit : Number {};
template <class A> void save(A& a, const FreeSplit& value) {
    a << value.n;
}
template <class A> void load(A& a, FreeSplit& value) {
    a >> value.n;
}

struct Minimal : Number {
    template <class A> int save_minimal(const A&) const { return n; }
    template <class A> void load_minimal(const A&, const int& saved) { n = saved; }
};

struct FreeMinimal : Number {};
template <class A> int save_minimal(const A&, const FreeMinimal& value, std::uint32_t) {
    return value.n;
}
template <class A> void load_minimal(const A&, FreeMinimal& value, const int& saved, std::uint32_t) {
    value.n = saved;
}

struct Versioned : Number {
    template <class A> void serialize(A& a, std::uint32_t version) {
        if (version == 3) a(n);
    }
};

/// Has a serialize by inheritance, and its own save and load.
struct Derived : Private {
    template <class A> void save(A& a) const { a(cereal::base_class<Private>(this)); }
    template <class A> void load(A& a) { a(cereal::base_class<Private>(this)); }
};

struct Foreign : Number {};

/// A container of the program's own.
struct Blob {
    std::vector<char> data;

    template <class A> void serialize(A& a) {
        cereal::size_type size = data.size();
        a(cereal::make_size_tag(size));
        if (A::is_loading::value) data.resize(size);
        a(cereal::binary_data(data.data(), data.size()));
    }
};

struct Stored {
    float x = 0;

    template <class A> void serialize(A& a) {
        a(tw::quantised(CEREAL_NVP(x), {.min = 0, .max = 1, .step = 0.5}));
    }
};

enum Loose { first, second };

} // namespace forms

CEREAL_CLASS_VERSION(forms::Versioned, 3)
CEREAL_SPECIALIZE_FOR_ALL_ARCHIVES(forms::Derived, cereal::specialization::member_load_save)

namespace cereal {
template <class A> void serialize(A& a, forms::Foreign& value) {
    a(value.n);
}
} // namespace cereal

using namespace forms;

TEST_CASE("every form of Cereal's functions gives the same encoding") {
    const auto check = []<class T>(T value, int on_wire) {
        value.n = -21;
        CHECK(tw::encode(value) == tw::encode(on_wire));
        CHECK(sent(value).n == -21);
    };
    check(Free{}, -21);
    check(Private{}, -21);
    check(Split{}, -42);
    check(FreeSplit{}, -21);
    check(Minimal{}, -21);
    check(FreeMinimal{}, -21);
    check(Versioned{}, -21);
    check(Derived{}, -21);
    check(Foreign{}, -21);
}

TEST_CASE("a type with no functions or with a shared pointer is not serializable") {
    CHECK(Serializable<Free>);
    CHECK_FALSE(Serializable<Number>);
    CHECK_FALSE(Serializable<int*>);
    CHECK_FALSE(Serializable<std::shared_ptr<int>>);
}

TEST_CASE("a class version is part of the shape and an enum's unstated type is not") {
    CHECK(TypedCodec<Versioned>().shape() == "v3{int32}");
    CHECK(TypedCodec<Loose>().shape() == "int32");
    CHECK(sent(second) == second);
}

TEST_CASE("size tags and blocks work and are bounded") {
    CHECK(sent(Blob{{'a', 'b'}}).data == std::vector{'a', 'b'});
    CHECK_FALSE(tw::decode<Blob>(written([](auto& out) { out.put_varint(std::uint64_t{1} << 40); })));
    CHECK(sent(std::forward_list{1, 2, 3}) == std::forward_list{1, 2, 3});
    CHECK(sent(std::complex(1.0F, 2.0F)) == std::complex(1.0F, 2.0F));
}

TEST_CASE("Cereal's own archives store a quantised field as it is") {
    std::stringstream stream;
    cereal::BinaryOutputArchive{stream}(Stored{0.3F});
    Stored loaded;
    cereal::BinaryInputArchive{stream}(loaded);
    CHECK(loaded.x == 0.3F);
}
