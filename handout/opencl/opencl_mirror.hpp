// The host side of mirror.cl. The comments give CUDA's word for each thing.
#pragma once

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

// CUCH
inline void check(cl_int status, const std::string& call) {
    if (status == CL_SUCCESS) return;
    throw std::runtime_error(call + " failed with OpenCL's error " + std::to_string(status) +
                             ". CL/cl.h has its name.");
}

// Releases one of OpenCL's objects when it goes out of scope, as DeviceBuffer does with device memory.
template <typename Handle>
using Owner = std::unique_ptr<std::remove_pointer_t<Handle>, cl_int (*)(Handle)>;

class OpenClMirror {
public:
    static constexpr std::size_t GROUP_SIZE = 64;

    // CUDA does all this unasked: nvcc compiles the kernel, and the first call makes a context and a stream.
    OpenClMirror(cl_device_id device, const std::string& source) {
        cl_int status = CL_SUCCESS;
        context_.reset(clCreateContext(nullptr, 1, &device, nullptr, nullptr, &status));
        check(status, "clCreateContext");
        queue_.reset(clCreateCommandQueue(context_.get(), device, 0, &status));
        check(status, "clCreateCommandQueue");

        const char* text = source.c_str();
        program_.reset(clCreateProgramWithSource(context_.get(), 1, &text, nullptr, &status));
        check(status, "clCreateProgramWithSource");
        if (clBuildProgram(program_.get(), 1, &device, "", nullptr, nullptr) != CL_SUCCESS) {
            throw std::runtime_error("the kernel does not compile:\n" + build_log(device));
        }
        kernel_.reset(clCreateKernel(program_.get(), "mirror", &status));
        check(status, "clCreateKernel");
    }

    std::vector<float> run(const std::vector<float>& src) {
        const std::size_t bytes = src.size() * sizeof(float);
        const Owner<cl_mem> device_src = allocate(bytes), device_dest = allocate(bytes);
        check(clEnqueueWriteBuffer(queue_.get(), device_src.get(), CL_TRUE, 0, bytes, src.data(), 0, nullptr,
                                   nullptr),
              "clEnqueueWriteBuffer");  // cudaMemcpy

        // The arguments go one by one. One with a size and no value is the launch's shared memory.
        set_argument(0, device_src.get());
        set_argument(1, device_dest.get());
        set_argument(2, static_cast<int>(src.size()));
        check(clSetKernelArg(kernel_.get(), 3, GROUP_SIZE * sizeof(float), nullptr), "clSetKernelArg");

        // <<<grid, block>>>, but the grid is counted in threads, not in blocks.
        const std::size_t all = (src.size() + GROUP_SIZE - 1) / GROUP_SIZE * GROUP_SIZE;
        check(clEnqueueNDRangeKernel(queue_.get(), kernel_.get(), 1, nullptr, &all, &GROUP_SIZE, 0, nullptr,
                                     nullptr),
              "clEnqueueNDRangeKernel");

        std::vector<float> dest(src.size());
        check(clEnqueueReadBuffer(queue_.get(), device_dest.get(), CL_TRUE, 0, bytes, dest.data(), 0, nullptr,
                                  nullptr),
              "clEnqueueReadBuffer");  // cudaMemcpy
        return dest;
    }

private:
    // cudaMalloc
    Owner<cl_mem> allocate(std::size_t bytes) const {
        cl_int status = CL_SUCCESS;
        cl_mem buffer = clCreateBuffer(context_.get(), CL_MEM_READ_WRITE, bytes, nullptr, &status);
        check(status, "clCreateBuffer");
        return {buffer, clReleaseMemObject};
    }

    template <typename T>
    void set_argument(cl_uint index, T value) {
        check(clSetKernelArg(kernel_.get(), index, sizeof(T), static_cast<const void*>(&value)),
              "clSetKernelArg");
    }

    std::string build_log(cl_device_id device) const {
        std::size_t bytes = 0;
        clGetProgramBuildInfo(program_.get(), device, CL_PROGRAM_BUILD_LOG, 0, nullptr, &bytes);
        std::string log(bytes, '\0');
        clGetProgramBuildInfo(program_.get(), device, CL_PROGRAM_BUILD_LOG, bytes, log.data(), nullptr);
        return log;
    }

    Owner<cl_context> context_{nullptr, clReleaseContext};
    Owner<cl_command_queue> queue_{nullptr, clReleaseCommandQueue};
    Owner<cl_program> program_{nullptr, clReleaseProgram};
    Owner<cl_kernel> kernel_{nullptr, clReleaseKernel};
};
