// The totals of one call, as Nsight Compute defines them. `make profile` measures them, and `make explain`
// works them out.
#pragma once

#include <map>

#include "grader/core/text.hpp"

using Counters = std::map<std::string, double>;  // by the names below

struct Counter {
    const char *name, *metric;
};
constexpr Counter COUNTERS[] = {
    {"warp_instructions", "smsp__inst_executed.sum"},
    {"thread_instructions", "smsp__thread_inst_executed.sum"},
    {"global_load_requests", "l1tex__t_requests_pipe_lsu_mem_global_op_ld.sum"},
    {"global_load_sectors", "l1tex__t_sectors_pipe_lsu_mem_global_op_ld.sum"},
    {"global_store_requests", "l1tex__t_requests_pipe_lsu_mem_global_op_st.sum"},
    {"global_store_sectors", "l1tex__t_sectors_pipe_lsu_mem_global_op_st.sum"},
    {"shared_load_requests", "smsp__inst_executed_op_shared_ld.sum"},
    {"shared_load_wavefronts", "l1tex__data_pipe_lsu_wavefronts_mem_shared_op_ld.sum"},
    {"l1_wavefronts", "l1tex__data_pipe_lsu_wavefronts.sum"},
    {"l2_sectors", "lts__t_sectors.sum"},
};

// The few figures that both commands print. `outputs` is the number of samples in the result.
std::string describe_counters(Counters counters, double outputs);
