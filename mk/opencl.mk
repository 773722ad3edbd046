# The blur in OpenCL, for comparison. Nothing else needs OpenCL.

.PHONY: opencl

define WITHOUT_OPENCL
`make opencl` could not build its program. It needs OpenCL's headers and library, which nothing else here does.
Debian, Ubuntu: sudo apt install ocl-icd-opencl-dev pocl-opencl-icd
Where they lie elsewhere, name their folders: make opencl OPENCL_FLAGS='-I/folder/include -L/folder/lib'
endef

# A CUDA toolkit may bring both.
WITH_OPENCL := $(OPENCL_FLAGS) $(addprefix -idirafter ,$(CUDA_INCLUDES)) $(addprefix -L,$(CUDA_FOLDERS)) -lOpenCL

build/host/bin/opencl-blur: opencl/main.cpp opencl/opencl_blur.hpp $(call host_objects,starter/blur/serial_blur.cpp starter/common/files.cpp)
	@mkdir -p $(@D) && echo '  c++     $<'
	@$(CXX) $(host_FLAGS) $(filter-out %.hpp,$^) -o $(part) $(WITH_OPENCL) || { printf '%s\n' $(call quote,$(WITHOUT_OPENCL)) >&2; exit 1; }
	@$(finish)

# The serial blur is there only in a pack that has the blur.
ifneq ($(filter blur,$(EXERCISES)),)
opencl: build/host/bin/opencl-blur ## Run the blur of opencl/blur.cl on every OpenCL device, against the serial code
	@$<
else
opencl:
	@echo '`make opencl` compares with the serial blur, and this pack does not have the blur exercise.' >&2; exit 2
endif
