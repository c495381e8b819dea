#pragma once

#include <timewarp/codec/detail/inspector.hpp>
#include <timewarp/codec/field_difference.hpp>

#include <optional>
#include <string>
#include <vector>

namespace timewarp::detail {

/// A value, or the shape of a type, as a tree of words.
struct Outline {
    std::string name;
    std::optional<Group> group; ///< None for a leaf.
    std::string text;           ///< A leaf's words, or those that go before a group's.
    std::vector<Outline> parts;
};

[[nodiscard]] std::string to_string(const Outline& outline);
[[nodiscard]] std::vector<FieldDifference> differences_between(const Outline& ours, const Outline& theirs);

/// Builds the Outline of what it is shown.
class Outliner final : public Inspector {
public:
    /// A `held_value` has its quantised fields as they are, not as they would be sent.
    enum class Subject : std::uint8_t { value, held_value, shape };

    explicit Outliner(Subject subject) : subject_(subject) {}

    [[nodiscard]] const Outline& outline() const { return open_.front().parts.front(); }

private:
    void on_number(const Number& number) override;
    void on_count(std::size_t count) override;
    void bytes(ByteView bytes) override;
    void open(Group group) override;
    void close() override;
    void on_version(std::uint32_t version) override;
    [[nodiscard]] bool exact() const noexcept override { return subject_ == Subject::held_value; }
    [[nodiscard]] bool wants_samples() const override { return subject_ == Subject::shape; }
    bool begin_sample(const std::type_info& type) override;
    void end_sample() override { sampling_.pop_back(); }

    Outline named();
    void add_leaf(std::string text);

    Subject subject_;
    std::vector<Outline> open_{1};
    std::vector<const std::type_info*> sampling_;
};

} // namespace timewarp::detail
