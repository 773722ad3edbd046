# A small kernel in OpenCL, for comparison. Nothing else needs OpenCL.

.PHONY: opencl

define WITHOUT_OPENCL
`make opencl` could not build its program. It needs OpenCL's headers and library, which nothing else here does.
Debian, Ubuntu: sudo apt install ocl-icd-opencl-dev pocl-opencl-icd
Where they lie elsewhere, name their folders: make opencl OPENCL_FLAGS='-I/folder/include -L/folder/lib'
endef

# A CUDA toolkit may bring both.
WITH_OPENCL := $(OPENCL_FLAGS) $(addprefix -idirafter ,$(CUDA_INCLUDES)) $(addprefix -L,$(CUDA_FOLDERS)) -lOpenCL

without_opencl = { printf '%s\n' $(call quote,$(WITHOUT_OPENCL)) >&2; exit 1; }
build/host/bin/opencl-mirror: $(addprefix handout/opencl/,main.cpp opencl_mirror.hpp) build/host/starter/common/files.o
	@mkdir -p $(@D) && { $(CXX) $(host_FLAGS) $(filter-out %.hpp,$^) -o $(part) $(WITH_OPENCL) $(FILESYSTEM) || $(without_opencl); } && $(finish)

opencl: build/host/bin/opencl-mirror ## Run the kernel of handout/opencl/mirror.cl on every OpenCL device, against serial code
	@$<
