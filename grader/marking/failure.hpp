// Turns a case that failed into a mark that a student can act on.
#pragma once

#include "grader/marking/session.hpp"

// Looks for the cause, and with `may_shrink` for a smaller case. Pictures are named after `name`.
Verdict explain_failure(const Session& session, Examiner& examiner, const std::string& name, Trial failure,
                        bool may_shrink);

// For a paired benchmark that ended in a fault.
Verdict failed_benchmark(const Session& session, const PairedBenchmark& benchmark);

// Runs one case, as `make replay` does, and explains it if it fails.
Verdict replay_case(const Session& session, const Case& input);

// "Launched: 3x2 blocks of 32x8 threads."
std::string list_launches(const Reply& reply);

// Fresh copies of the cases with one of these patterns, cheapest first.
std::vector<Case> select_cases(Examiner& examiner, const std::vector<Case>& cases, const Lines& patterns);

// `input` describes the case that is wrong without the serial code.
Hint serial_result_is_used(const std::string& input);
