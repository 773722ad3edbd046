#include "grader/runtime/interpreter/ptx.hpp"

#include <cctype>
#include <cstring>

#include "grader/runtime/interpreter/memory.hpp"

namespace interpreter {
namespace {

constexpr std::size_t CONSTANT_BYTES = 64 << 10;

bool is_word_letter(char letter) {
    return std::isalnum(static_cast<unsigned char>(letter)) != 0 || contains("_$%.", {&letter, 1});
}

// Words, strings and punctuation. A directive that ends with its line gets a semicolon, like the others.
Lines tokens_of(const std::string& ptx) {
    Lines tokens;
    for (const std::string& line : split_lines(ptx)) {
        const std::size_t first = tokens.size();
        for (std::size_t at = 0, end = 0; at < line.size() && line.compare(at, 2, "//") != 0; at = end) {
            end = at + 1;
            if (line[at] == '"') end = std::min(line.find('"', end), line.size() - 1) + 1;
            while (is_word_letter(line[at]) && end < line.size() &&
                   (is_word_letter(line[end]) || line.compare(end, 2, "::") == 0)) {
                end += line[end] == ':' ? 2 : 1;
            }
            if (line[at] != ' ' && line[at] != '\t') tokens.push_back(line.substr(at, end - at));
        }
        if (tokens.size() > first &&
            is_listed({".loc", ".file", ".version", ".target", ".address_size"}, tokens[first])) {
            tokens.emplace_back(";");
        }
    }
    return tokens;
}

std::optional<Type> type_of(const std::string& word) {
    if (word == "pred") return Type{'p', 1};
    if (word == "f16" || word == "f16x2") return Type{'h', word == "f16" ? 16 : 32};
    if (word == "s16x2" || word == "u16x2") return Type{word[0], 32};
    if (word.size() < 2 || !contains("usbf", word.substr(0, 1)) ||
        !is_listed({"8", "16", "32", "64"}, word.substr(1))) {
        return std::nullopt;
    }
    return Type{word[0], std::stoi(word.substr(1))};
}

std::optional<Space> space_of(const std::string& word) {
    static const std::map<std::string, Space> SPACES = {{"global", Space::Global},
                                                        {"shared", Space::Shared},
                                                        {"local", Space::Local},
                                                        {"const", Space::Constant},
                                                        {"param", Space::Parameter}};
    const auto found = SPACES.find(word.substr(0, word.find(':')));
    return found == SPACES.end() ? std::nullopt : std::optional(found->second);
}

Word value_of(const std::string& number) {
    const bool is_float = number.size() > 2 && number[0] == '0' && contains("fFdD", number.substr(1, 1));
    return is_float ? std::stoull(number.substr(2), nullptr, 16) : std::stoull(number, nullptr, 0);
}

Word place_after(std::size_t& used, std::size_t bytes, std::size_t alignment) {
    used = (used + alignment - 1) / alignment * alignment + bytes;
    return used - bytes;
}

class Parser {
public:
    Parser(const std::string& ptx, const Lines& sources) : tokens_(tokens_of(ptx)) {
        for (std::size_t at = 0; at + 2 < tokens_.size(); ++at) {
            for (std::size_t source = 0; source < sources.size() && tokens_[at] == ".file"; ++source) {
                if (tokens_[at + 2] == '"' + sources[source] + '"') {
                    students_files_[std::stoi(tokens_[at + 1])] = static_cast<int>(source);
                }
            }
        }
        module_.constant_memory.resize(CONSTANT_BYTES);
    }

    Module parse() {
        while (at_ < tokens_.size() && peek() != ".section") {
            while (take(".visible") || take(".extern") || take(".weak") || take(".common")) continue;
            if (peek() == ".entry" || peek() == ".func") {
                read_function();
            } else if (space_of(peek().substr(1))) {
                read_variable(module_.variables, nullptr);
                skip_statement();
            } else {
                skip_statement();
            }
        }
        return std::move(module_);
    }

private:
    const std::string& peek(std::size_t ahead = 0) const { return tokens_.at(at_ + ahead); }
    const std::string& next() { return tokens_.at(at_++); }
    bool take(const char* token) { return peek() == token && ++at_ > 0; }
    void skip_statement() {
        while (next() != ";") continue;
    }
    Word read_number() { return take("-") ? -value_of(next()) : value_of(next()); }

    // With `function`, a parameter or a local variable goes into its frame.
    Variable read_variable(std::map<std::string, Variable>& scope, Function* function,
                           bool is_kernel_parameter = false) {
        Variable variable{space_of(next().substr(1)).value_or(Space::Global)};
        std::size_t element = 1, alignment = 0;
        while (peek()[0] == '.') {
            const std::string word = next().substr(1);
            if (word == "align") alignment = std::max<std::size_t>(alignment, read_number());
            if (word == "attribute") at_ += 3;
            if (const std::optional<Type> type = type_of(word)) element = type->bits / 8;
            if (contains(word, "ptr")) {  // what follows is the alignment of what it points to
                while (peek()[0] == '.') at_ += peek() == ".align" ? 2 : 1;
            }
        }
        const std::string name = next();
        variable.bytes = element;
        for (; take("["); take("]")) variable.bytes *= peek() == "]" ? 0 : read_number();
        alignment = std::max(alignment, element);

        if (variable.space == Space::Shared) {
            variable.address = variable.bytes == 0
                                   ? DYNAMIC_SHARED_START
                                   : place_after(module_.static_shared_bytes, variable.bytes, LINE_BYTES);
        } else if (variable.space == Space::Constant) {
            variable.address = place_after(constant_bytes_, variable.bytes, alignment);
        } else if (variable.space == Space::Global || function == nullptr) {
            variable.address = reinterpret_cast<Word>(allocate(variable.bytes));
        } else if (is_kernel_parameter) {
            variable.address = place_after(function->parameter_bytes, variable.bytes, alignment);
        } else {
            variable.address = place_after(function->frame_bytes, variable.bytes, alignment) +
                               (variable.space == Space::Parameter ? IN_FRAME : 0);
        }
        if (take("=")) read_initial_values(variable, element);
        return scope[name] = variable;
    }

    void read_initial_values(const Variable& variable, std::size_t element) {
        char* memory = variable.space == Space::Constant ? &module_.constant_memory.at(variable.address)
                                                         : host_pointer(variable.address);
        for (std::size_t filled = 0; peek() != ";";) {
            if (take("{") || take("}") || take(",")) continue;
            if (peek() != "-" && std::isdigit(peek()[0]) == 0) {
                throw Stop{Finding::EmulatorLimit,
                           "a variable that starts with the address of another, such as a table of virtual "
                           "functions"};
            }
            const Word value = read_number();
            if (filled + element <= variable.bytes) std::memcpy(memory + filled, &value, element);
            filled += element;
        }
    }

    std::vector<Variable> read_parameters(Function& function) {
        std::vector<Variable> list;
        if (!take("(")) return list;
        for (; !take(")"); take(",")) list.push_back(read_variable(locals_, &function, function.is_kernel));
        return list;
    }

    void read_function() {
        Function function;
        locals_.clear();
        place_ = {};
        function.is_kernel = next() == ".entry";
        function.results = read_parameters(function);
        function.name = next();
        function.parameters = read_parameters(function);
        while (peek() != "{" && peek() != ";") ++at_;
        if (take(";")) return;
        for (int depth = 0; depth > 0 || peek() == "{";) {
            if (peek() == "{" || peek() == "}") {
                depth += next() == "{" ? 1 : -1;
                if (depth == 0) break;
            } else if (peek(1) == ":") {
                function.labels[next()] = static_cast<int>(function.code.size());
                ++at_;
            } else if (take(".loc")) {
                read_place();
            } else if (peek()[0] == '.') {
                if (space_of(peek().substr(1))) read_variable(locals_, &function);
                skip_statement();
            } else {
                function.code.push_back(read_instruction(function));
            }
        }
        module_.functions[function.name] = std::move(function);
    }

    // Code from a header is charged to the student's line that it was inlined into.
    void read_place() {
        const auto read_position = [&] { return std::array{read_number(), read_number(), read_number()}; };
        const auto position = read_position();
        while (peek() != ";" && peek() != "inlined_at") ++at_;
        Place place = take("inlined_at") ? places_[read_position()] : Place{};
        const auto file = students_files_.find(static_cast<int>(position[0]));
        if (file != students_files_.end() && position[1] != 0) {
            place = {file->second, static_cast<int>(position[1])};
        }
        places_[position] = place;
        if (place.line != 0) place_ = place;
        skip_statement();
    }

    static int register_called(Function& function, const std::string& name) {
        return function.registers.try_emplace(name, static_cast<int>(function.registers.size()))
            .first->second;
    }

    int read_value(Function& function) {
        if (peek() == "-" || std::isdigit(peek()[0]) != 0) {
            const Word value = read_number();
            const int index = register_called(function, std::to_string(value));
            function.constants[index] = value;
            return index;
        }
        const std::string name = next();
        if (name == "%clock" || name == "%clock64") {
            return function.clock_register = register_called(function, "%clock64");
        }
        const auto& scope = locals_.count(name) > 0 ? locals_ : module_.variables;
        if (scope.count(name) == 0) return register_called(function, name);

        const Variable& variable = scope.at(name);
        const int index = register_called(function, name + "@" + std::to_string(variable.address));
        const bool is_in_frame = variable.space == Space::Local ||
                                 (variable.space == Space::Parameter && variable.address >= IN_FRAME);
        if (function.constants.emplace(index, variable.address).second && is_in_frame) {
            function.frame_addresses.push_back(index);
        }
        return index;
    }

    Instruction read_instruction(Function& function) {
        Instruction instruction;
        instruction.place = place_;
        if (take("@")) {
            instruction.guard_is_negated = take("!");
            instruction.guard = register_called(function, next());
        }
        const Lines words = split(next(), ".");
        instruction.name = words.at(0);
        instruction.modifiers.assign(words.begin() + 1, words.end());
        for (const std::string& word : instruction.modifiers) {
            if (const std::optional<Type> type = type_of(word)) instruction.types.push_back(*type);
            instruction.space = space_of(word).value_or(instruction.space);
        }
        for (; !take(";"); take(",")) {
            if (instruction.name == "bra" || (instruction.name == "call" && peek() != "(")) {
                instruction.has_result = !instruction.operands.empty() && instruction.target.empty();
                if (const std::string& name = next(); instruction.target.empty()) instruction.target = name;
            } else if (take("[")) {
                instruction.address = read_value(function);
                if (take("+")) instruction.offset = static_cast<std::int64_t>(read_number());
                while (next() != "]") continue;
            } else {
                instruction.operands.push_back(read_operand(function, instruction));
            }
        }
        return instruction;
    }

    std::vector<int> read_operand(Function& function, Instruction& instruction) {
        std::vector<int> parts;
        if (take("{") || take("(")) {
            for (; !take("}") && !take(")"); take(",")) parts.push_back(read_value(function));
            return parts;
        }
        if (take("!")) instruction.modifiers.emplace_back("negated");
        parts.push_back(read_value(function));
        if (take("|")) parts.push_back(read_value(function));
        return parts;
    }

    const Lines tokens_;
    std::size_t at_ = 0, constant_bytes_ = 0;
    Module module_;
    std::map<std::string, Variable> locals_;
    std::map<int, int> students_files_;
    std::map<std::array<Word, 3>, Place> places_;
    Place place_;
};

// The number before `unit` in a line such as "Used 32 registers, 4096 bytes smem".
void read_figure(const std::string& line, const char* unit, int& figure) {
    const std::size_t at = line.find(unit);
    if (at != std::string::npos) figure = std::stoi(split(line.substr(0, at)).back());
}

}  // namespace

Module parse_ptx(const std::string& ptx, const Lines& sources) {
    try {
        return Parser(ptx, sources).parse();
    } catch (const std::logic_error&) {
        throw Stop{Finding::EmulatorLimit, "a form of PTX that it cannot read"};
    }
}

void read_resources(const std::string& report, Module& module) {
    Function* function = nullptr;
    for (const std::string& line : split_lines(report)) {
        if (contains(line, "Function properties for ")) {
            const auto found = module.functions.find(split(line).back());
            function = found == module.functions.end() ? nullptr : &found->second;
        } else if (function != nullptr) {
            int stores = 0, loads = 0;
            read_figure(line, " registers", function->machine_registers);
            read_figure(line, " bytes smem", function->shared_bytes);
            read_figure(line, " bytes stack frame", function->stack_bytes);
            read_figure(line, " bytes spill stores", stores);
            read_figure(line, " bytes spill loads", loads);
            function->spill_bytes += stores + loads;
        }
    }
}

}  // namespace interpreter
