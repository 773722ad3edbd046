// Mirrors each run of a work-group's length within a list, in OpenCL C. The comments give CUDA's word for each thing.

// __kernel is __global__. A pointer says which memory it points to, and __local is __shared__.
__kernel void mirror(__global const float* src, __global float* dest, int length, __local float* run) {
    const int own = get_local_id(0);                        // threadIdx.x
    const int start = get_group_id(0) * get_local_size(0);  // blockIdx.x * blockDim.x
    const int i = get_global_id(0);                         // start + own
    const int count = min((int)get_local_size(0), length - start);

    if (i < length) run[own] = src[i];
    barrier(CLK_LOCAL_MEM_FENCE);  // __syncthreads()
    if (i < length) dest[i] = run[count - 1 - own];
}
