#include "grader/runtime/interpreter/flow.hpp"

#include <set>

namespace interpreter {
namespace {

using Edges = std::vector<std::vector<int>>;  // for each basic block, those that it leads to

void cut(Function& function) {
    const int size = static_cast<int>(function.code.size());
    std::set<int> starts = {0, size};
    for (const auto& [label, at] : function.labels) starts.insert(at);
    for (int at = 0; at < size; ++at) {
        const Instruction::Action action = function.code[at].action;
        if (action == Instruction::Jump || action == Instruction::Return || action == Instruction::Wait) {
            starts.insert(at + 1);
        }
    }
    const std::vector<int> first(starts.begin(), starts.end());
    const auto basic_block_at = [&](int at) {
        return at == size
                   ? -1
                   : static_cast<int>(std::lower_bound(first.begin(), first.end(), at) - first.begin());
    };
    for (std::size_t i = 0; i + 1 < first.size(); ++i) {
        BasicBlock basic_block{first[i], first[i + 1]};
        const Instruction& last = function.code[basic_block.end - 1];
        const bool leaves = last.action == Instruction::Jump || last.action == Instruction::Return;
        if (last.action == Instruction::Jump) {
            basic_block.jump = basic_block_at(function.labels.at(last.target));
        }
        if (!leaves || last.guard >= 0) basic_block.next = basic_block_at(basic_block.end);
        function.basic_blocks.push_back(basic_block);
    }
}

// Depth-first search. Returns the basic blocks in the order in which they were finished, and notes the back
// edges.
std::vector<int> search(const Edges& edges, std::vector<std::pair<int, int>>& back_edges) {
    enum State { New, Open, Finished };
    std::vector<State> states(edges.size(), New);
    std::vector<int> finished;
    const std::function<void(int)> visit = [&](int from) {
        states[from] = Open;
        for (const int to : edges[from]) {
            if (states[to] == Open) back_edges.emplace_back(from, to);
            if (states[to] == New) visit(to);
        }
        states[from] = Finished;
        finished.push_back(from);
    };
    visit(0);
    return finished;
}

std::set<int> loop_of(int head, const std::vector<int>& tails, const Edges& entering) {
    std::set<int> body = {head};
    for (std::vector<int> waiting = tails; !waiting.empty();) {
        const int basic_block = waiting.back();
        waiting.pop_back();
        if (body.insert(basic_block).second) {
            waiting.insert(waiting.end(), entering[basic_block].begin(), entering[basic_block].end());
        }
    }
    return body;
}

}  // namespace

void find_basic_blocks(Function& function) {
    cut(function);
    std::vector<BasicBlock>& basic_blocks = function.basic_blocks;
    if (basic_blocks.empty()) return;
    Edges edges(basic_blocks.size()), entering(basic_blocks.size());
    for (std::size_t from = 0; from < basic_blocks.size(); ++from) {
        for (const int to : {basic_blocks[from].jump, basic_blocks[from].next}) {
            if (to < 0) continue;
            edges[from].push_back(to);
            entering[to].push_back(static_cast<int>(from));
        }
    }
    std::vector<std::pair<int, int>> back_edges;
    search(edges, back_edges);
    std::map<int, std::vector<int>> tails_by_head;
    for (const auto& [tail, head] : back_edges) tails_by_head[head].push_back(tail);

    // What follows a loop must rank after all of it, so each exit also counts as an edge from the loop's end.
    Edges ordering = edges;
    for (const auto& [head, tails] : tails_by_head) {
        const std::set<int> body = loop_of(head, tails, entering);
        for (const int inside : body) {
            ++basic_blocks[inside].loop_depth;
            for (const int to : edges[inside]) {
                if (to == head || body.count(to) == 0) {
                    function.code[basic_blocks[inside].end - 1].site.ends_a_loop = true;
                }
                if (body.count(to) > 0) continue;
                for (const int tail : tails) ordering[tail].push_back(to);
            }
        }
    }
    int rank = static_cast<int>(basic_blocks.size());
    for (const int basic_block : search(ordering, back_edges)) basic_blocks[basic_block].rank = --rank;
}

}  // namespace interpreter
