// What PTX's instructions on floats compute, with the comparisons and conversions of all types.
#include <cmath>

#include "grader/runtime/interpreter/lanewise.hpp"

namespace interpreter {
namespace {

// Rounds `exact` to a float in the way that the instruction names: 'n', 'z', 'm' or 'p'.
float round_to_float(double exact, char mode) {
    const auto nearest = static_cast<float>(exact);
    if (mode == 'z' && std::abs(nearest) > std::abs(exact)) return std::nextafter(nearest, 0.0f);
    if (mode == 'm' && nearest > exact) return std::nextafter(nearest, -INFINITY);
    if (mode == 'p' && nearest < exact) return std::nextafter(nearest, INFINITY);
    return nearest;
}

char rounding_of(const Instruction& instruction) {
    for (const char* mode : {"rz", "rm", "rp", "rzi", "rmi", "rpi"}) {
        if (instruction.has(mode)) return mode[1];
    }
    return 'n';
}

double saturate(double value) {
    return std::fmin(std::fmax(value, 0), 1);
}

// For min and max, -0 is below +0.
bool is_below(double a, double b) {
    return a < b || (a == b && std::signbit(a));
}

// A sum that will be rounded again, to a float. If rounding to a double lands on a float or halfway between
// two, the second rounding could go the wrong way, so the sum is moved towards its exact value.
inline double sum_for_float(double a, double b) {
    constexpr Word BELOW_HALF_A_FLOAT = (1 << 28) - 1;
    const double sum = a + b;
    if ((word_of(sum) & BELOW_HALF_A_FLOAT) != 0) return sum;
    const double from_b = sum - a, error = (a - (sum - from_b)) + (b - from_b);  // Knuth's TwoSum
    return error == 0 || std::isnan(error) ? sum : std::nextafter(sum, error * HUGE_VAL);
}

// `compute` works in double, which holds a product of two floats exactly.
template <typename Compute>
Operation in_its_precision(const Instruction& in, Compute compute) {
    const Type type = in.type();
    const char mode = rounding_of(in);
    const bool saturates = in.has("sat");
    if (type.kind == 'h') {
        return lanewise(in, [=](Word a, Word b, Word c, Word) {
            Word result = 0;
            for (int at = 0; at < type.bits; at += 16) {
                const double value =
                    compute(half_to_float(a >> at), half_to_float(b >> at), half_to_float(c >> at));
                result |= float_to_half(saturates ? saturate(value) : value) << at;
            }
            return result;
        });
    }
    if (type.bits == 64) {
        return lanewise(in, [=](Word a, Word b, Word c, Word) {
            return word_of(compute(real_of<double>(a), real_of<double>(b), real_of<double>(c)));
        });
    }
    const auto exact = [=](Word a, Word b, Word c) {
        return compute(real_of<float>(a), real_of<float>(b), real_of<float>(c));
    };
    if (mode == 'n' && !saturates) {
        return lanewise(
            in, [=](Word a, Word b, Word c, Word) { return word_of(static_cast<float>(exact(a, b, c))); });
    }
    return lanewise(in, [=](Word a, Word b, Word c, Word) {
        return word_of(round_to_float(saturates ? saturate(exact(a, b, c)) : exact(a, b, c), mode));
    });
}

double real_value(Word word, Type type) {
    return type.kind == 'h'  ? half_to_float(word)
           : type.bits == 32 ? real_of<float>(word)
                             : real_of<double>(word);
}

double round_to_whole(double value, char mode) {
    return mode == 'z'   ? std::trunc(value)
           : mode == 'm' ? std::floor(value)
           : mode == 'p' ? std::ceil(value)
                         : std::nearbyint(value);
}

// The GPU's conversions saturate, and give 0 for NaN.
Word clamp_to(long double value, Type type) {
    const long double most = std::ldexp(1.0L, type.bits - (type.kind == 's' ? 1 : 0)) - 1,
                      least = type.kind == 's' ? -most - 1 : 0;
    value = std::isnan(value) ? 0 : std::clamp(value, least, most);
    return value < 0 ? static_cast<Word>(static_cast<std::int64_t>(value)) : static_cast<Word>(value);
}

bool is_real(Type type) {
    return type.kind == 'f' || type.kind == 'h';
}

// Which outcomes satisfy a comparison, as bits: less, equal, greater, unordered.
unsigned outcomes_of(const std::string& test) {
    static const std::map<std::string, unsigned> TESTS = {
        {"lt", 1},  {"lo", 1},   {"eq", 2},   {"le", 3},   {"ls", 3},   {"gt", 4},
        {"hi", 4},  {"ne", 5},   {"ge", 6},   {"hs", 6},   {"num", 7},  {"nan", 8},
        {"ltu", 9}, {"equ", 10}, {"leu", 11}, {"gtu", 12}, {"neu", 13}, {"geu", 14}};
    return TESTS.count(test) > 0 ? TESTS.at(test) : 0;
}

}  // namespace

float half_to_float(Word bits) {
    const int exponent = static_cast<int>(bits >> 10 & 31), fraction = static_cast<int>(bits & 1023);
    const float size = exponent == 31 ? (fraction == 0 ? INFINITY : NAN)
                                      : std::ldexp(static_cast<float>(fraction + (exponent > 0 ? 1024 : 0)),
                                                   std::max(exponent, 1) - 25);
    return (bits & 0x8000) != 0 ? -size : size;
}

Word float_to_half(double value) {
    constexpr Word NOT_A_NUMBER = 0x7FFF, INFINITE = 0x7C00;
    constexpr double TOO_LARGE = 65520;
    if (std::isnan(value)) return NOT_A_NUMBER;
    const Word sign = std::signbit(value) ? 0x8000 : 0;
    if (std::abs(value) >= TOO_LARGE) return sign | INFINITE;
    const int exponent = value == 0 ? -14 : std::max(std::ilogb(value), -14);
    return sign | (static_cast<Word>(exponent + 14) * 1024 +
                   static_cast<Word>(std::nearbyint(std::ldexp(std::abs(value), 10 - exponent))));
}

Operation float_operation(const Instruction& in) {
    if (!is_real(in.type())) return {};
    const std::string& name = in.name;
    if (in.is({"add", "sub"}) && in.type().bits == 32 && rounding_of(in) != 'n') {
        return in_its_precision(in, [sign = name == "add" ? 1 : -1](double a, double b, double) {
            return sum_for_float(a, sign * b);
        });
    }
    if (name == "add") return in_its_precision(in, [](double a, double b, double) { return a + b; });
    if (name == "sub") return in_its_precision(in, [](double a, double b, double) { return a - b; });
    if (name == "mul") return in_its_precision(in, [](double a, double b, double) { return a * b; });
    if (name == "div") return in_its_precision(in, [](double a, double b, double) { return a / b; });
    if (in.is({"fma", "mad"}) && in.type().bits == 64) {
        return lanewise(in, [](Word a, Word b, Word c, Word) {
            return word_of(std::fma(real_of<double>(a), real_of<double>(b), real_of<double>(c)));
        });
    }
    if (in.is({"fma", "mad"})) {
        return in_its_precision(in, [](double a, double b, double c) { return sum_for_float(a * b, c); });
    }

    using Binary = double (*)(double, double);
    static const std::map<std::string, Binary> RARER = {
        {"min", [](double a, double b) { return is_below(a, b) || std::isnan(b) ? a : b; }},
        {"max", [](double a, double b) { return is_below(b, a) || std::isnan(b) ? a : b; }},
        {"copysign", [](double a, double b) { return std::copysign(b, a); }},
        {"neg", [](double a, double) { return -a; }},
        {"abs", [](double a, double) { return std::abs(a); }},
        {"rcp", [](double a, double) { return 1 / a; }},
        {"sqrt", [](double a, double) { return std::sqrt(a); }},
        {"rsqrt", [](double a, double) { return 1 / std::sqrt(a); }},
        {"sin", [](double a, double) { return std::sin(a); }},
        {"cos", [](double a, double) { return std::cos(a); }},
        {"tanh", [](double a, double) { return std::tanh(a); }},
        {"ex2", [](double a, double) { return std::exp2(a); }},
        {"lg2", [](double a, double) { return std::log2(a); }}};
    if (RARER.count(name) == 0) return {};
    return in_its_precision(in,
                            [compute = RARER.at(name)](double a, double b, double) { return compute(a, b); });
}

Operation conversion(const Instruction& in) {
    if (in.name != "cvt" || in.types.size() != 2) return {};
    const Type to = in.types[0], from = in.types[1];
    const Extend extend(from), narrow(to);
    const char mode = rounding_of(in);
    const bool saturates = in.has("sat"),
               to_whole = in.has("rni") || in.has("rzi") || in.has("rmi") || in.has("rpi");
    if (!is_real(from) && !is_real(to) && !saturates) {
        return lanewise(in, [=](Word a, auto...) { return narrow(extend(a)); });
    }
    if (to.kind == 'h' && to.bits == 32) {
        return lanewise(in, [](Word a, Word b, auto...) {
            return float_to_half(real_of<float>(a)) << 16 | float_to_half(real_of<float>(b));
        });
    }
    return lanewise(in, [=](Word a, auto...) {
        double value = is_real(from)      ? real_value(a, from)
                       : from.kind == 's' ? static_cast<double>(static_cast<std::int64_t>(extend(a)))
                                          : static_cast<double>(extend(a));
        if (to_whole) value = round_to_whole(value, mode);
        if (!is_real(to)) return clamp_to(value, to);
        if (saturates) value = saturate(value);
        return to.kind == 'h'  ? float_to_half(value)
               : to.bits == 32 ? word_of(round_to_float(value, mode))
                               : word_of(value);
    });
}

Operation comparison(const Instruction& in) {
    if (in.name == "testp" && in.has("finite")) {
        return lanewise(
            in, [type = in.type()](Word a, auto...) { return Word{std::isfinite(real_value(a, type))}; });
    }
    if (!in.is({"setp", "set"}) || in.operands.size() != 3 || in.operands[0].size() != 1 ||
        outcomes_of(in.modifiers.at(0)) == 0) {
        return {};
    }
    const Type type = in.type();
    const unsigned outcomes = outcomes_of(in.modifiers[0]);
    const Word yes = in.name == "setp"         ? 1
                     : in.types[0].kind == 'f' ? word_of(1.0f)
                     : in.types[0].kind == 'h' ? float_to_half(1)
                                               : ~Word{0};
    const auto compare_reals = [=](Word a, Word b, auto...) {
        const double x = real_value(a, type), y = real_value(b, type);
        return (outcomes >> (x < y ? 0 : x == y ? 1 : x > y ? 2 : 3) & 1) * yes;
    };
    if (type.kind == 'h' && type.bits == 32) {
        return lanewise(in, [=](Word a, Word b, auto...) {
            return compare_reals(a >> 16, b >> 16) << 16 | (compare_reals(a, b) & 0xFFFF);
        });
    }
    if (is_real(type)) return lanewise(in, compare_reals);
    const Extend extend(type);
    const Word flip = type.kind == 's' ? Word{1} << 63 : 0;
    return lanewise(in, [=](Word a, Word b, auto...) {
        const Word x = extend(a) ^ flip, y = extend(b) ^ flip;
        return (outcomes >> (static_cast<int>(x >= y) + static_cast<int>(x > y)) & 1) * yes;
    });
}

}  // namespace interpreter
